"""From a record to its stored verdict."""

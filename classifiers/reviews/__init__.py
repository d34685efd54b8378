"""The review ensemble."""

"""One look at the whole graph."""

"""`chaffwall graph`."""

"""The Chaffwall service."""

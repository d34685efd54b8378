"""A site's models and thresholds."""

"""A site's figures."""

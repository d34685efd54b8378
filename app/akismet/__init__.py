"""Akismet's protocol, for the clients that sites already have."""

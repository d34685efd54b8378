"""Reading a text."""

FEATURE_VERSION = 2
"""Raise it with any change to folding, tokens or cues. Models are then retrained, and what is stored is renewed."""

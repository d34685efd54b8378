"""The detectors that judge a text."""

"""The detectors that judge a text, of a comment or a review."""

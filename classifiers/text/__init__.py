"""From what a person typed to what a model reads."""

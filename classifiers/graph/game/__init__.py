"""Nash-Detect's game."""

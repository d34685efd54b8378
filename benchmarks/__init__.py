"""Measurements against peers and baselines."""

"""Detectors on the graph of accounts and products."""

"""Scans of the review graph, rings and products."""

"""Measure the detectors on labelled rows that they were not trained on."""

"""Fuzzing of the readers of texts, forms and files."""

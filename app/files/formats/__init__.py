"""A reader of rows for each format."""

"""The review graph: what it catches, and what it costs."""

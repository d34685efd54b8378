"""What is stored of the review graph."""

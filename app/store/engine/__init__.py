"""What every table needs of the two databases."""

"""What the product does, whichever way in asked for it."""

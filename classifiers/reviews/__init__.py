"""What one review shows: the review ensemble, and reviews that give themselves away."""

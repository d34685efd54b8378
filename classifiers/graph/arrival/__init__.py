"""The graph's opinion of a review as it arrives."""

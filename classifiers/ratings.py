"""What a rating means. Sites send one to five stars, some with fractions."""


def star_of(rating: float | None) -> int:
    """The nearest whole star, with halves rounded up; 0 without a rating."""
    return 0 if rating is None else int(rating + 0.5)

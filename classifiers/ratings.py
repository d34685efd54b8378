"""What a rating means. Sites send one to five stars, some with fractions, which count as their nearest whole star."""

from collections import Counter
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.probability import Floats


def star_of(rating: float | None) -> int:
    """The nearest whole star, with halves rounded up; 0 without a rating."""
    return 0 if rating is None else int(rating + 0.5)


def stars_of(ratings: Floats) -> NDArray[np.intp]:
    """`star_of` for an array, in which NaN is no rating."""
    return np.nan_to_num(ratings + 0.5).astype(np.intp)


# These three take a rating, a star or an array of either. No rating, whether 0 or NaN, is none of them.
def is_praise(rating: Any) -> Any:
    return rating >= 3.5


def is_scorn(rating: Any) -> Any:
    return (rating > 0) & (rating < 2.5)


def is_extreme(rating: Any) -> Any:
    return (rating >= 4.5) | (rating > 0) & (rating < 1.5)


class Means(NamedTuple):
    """A product's rating, what it would be without its suspect reviews, and how far they moved it."""

    rating: float | None
    without: float | None
    moved: float | None

    @classmethod
    def of(cls, others: Counter[float | None], suspects: Counter[float | None]) -> Self:
        rating, without = mean_of(others + suspects), mean_of(others)
        return cls(rating, without, None if rating is None or without is None else round(rating - without, 2))


def mean_of(ratings: Counter[float | None]) -> float | None:
    rated = {rating: count for rating, count in ratings.items() if rating}
    return round(sum(rating * count for rating, count in rated.items()) / sum(rated.values()), 2) if rated else None

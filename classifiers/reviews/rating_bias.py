"""Notice when a site's labels treat criticism as spam."""

import math
from collections.abc import Sequence

_MIN_EACH = 10
_MIN_RATIO = 1.5
_MIN_Z = 2.33  # by chance, once in a hundred


def rating_bias_warning(spam: Sequence[int], ham: Sequence[int]) -> str | None:
    """A warning if low ratings are labelled spam far more often than high ones. Counts run from one star to five."""
    low_spam, high_spam = sum(spam[:2]), sum(spam[3:])
    low, high = low_spam + sum(ham[:2]), high_spam + sum(ham[3:])
    if min(low, high) < _MIN_EACH:
        return None
    low_rate, high_rate, pooled = low_spam / low, high_spam / high, (low_spam + high_spam) / (low + high)
    chance = math.sqrt(pooled * (1 - pooled) * (1 / low + 1 / high))
    odds_lean = low_rate * (1 - high_rate) >= _MIN_RATIO * high_rate * (1 - low_rate)
    if low_rate - high_rate <= _MIN_Z * chance or not odds_lean:
        return None
    return (
        f"Your labels lean against low ratings: {low_rate:.0%} of {low:,} labelled one- and two-star reviews are "
        f"marked spam, against {high_rate:.0%} of {high:,} with four or five stars. Unless the site was attacked with "
        "bad reviews, look at those labels again: they teach the filter to hide honest criticism."
    )

"""The log odds that a review's own circumstances earn, without labels.

The scan applies this to arrays and the online signal to one review, so the arithmetic suits both. The weights are set
by judgement, not fitted: the result ranks reviews, and only a scan with labels gives a calibrated probability.
"""

from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Values = TypeVar("Values", float, "NDArray[np.float64]")

BASE = -4.0
SHORT_LIFE_DAYS = 28


def own_log_odds(account_reviews: Values, active_days: Values, extreme: Values, stars_off: Values) -> Values:
    """Throwaway accounts write few reviews in a short life, with extreme ratings far from the product's mean.

    All four together stay below even odds, so that no first review is suspect for being a first review.
    """
    short_life = SHORT_LIFE_DAYS / (SHORT_LIFE_DAYS + active_days)
    few_reviews: Values = account_reviews**-0.5
    return BASE + 1.5 * few_reviews + 0.4 * short_life + 0.3 * extreme + 0.15 * stars_off

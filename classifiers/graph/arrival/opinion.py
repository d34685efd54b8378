"""The graph's opinion of a review as it arrives, from the last scan's notes and the activity since.

This runs in the serving process for every review, so it is plain Python.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.graph.arrival.burst import find_burst
from chaffwall.classifiers.item import Item, Reason
from chaffwall.classifiers.probability import Floats
from chaffwall.classifiers.ratings import is_extreme

Values = TypeVar("Values", float, Floats)

HIGHEST_WITHOUT_CAUSE = -0.05  # log odds
SHORT_LIFE_DAYS = 28


@dataclass(frozen=True, slots=True)
class AccountNote:
    shift: float = 0.0  # log odds that the scan found beyond `own_log_odds`
    risk: float | None = None
    ddf: float | None = None
    hold: tuple[str, str] | None = None  # the signal and the words of the reason for holding its reviews


@dataclass(frozen=True, slots=True)
class ProductNote:
    shift: float = 0.0
    pace: float | None = None  # its usual reviews a day of late


class GraphOpinion(NamedTuple):
    graph: float | None
    ddf: float | None
    reasons: list[Reason]  # for holding it, which is the most that the graph asks for


def assess_arrival(item: Item, account: AccountNote | None, product: ProductNote | None) -> GraphOpinion:
    """Abstains when nothing is known of the account or the product."""
    if not (account or product or item.account_activity.reviews or item.product_activity.reviews):
        return GraphOpinion(None, None, [])
    account, product = account or AccountNote(), product or ProductNote()
    log_odds = _arrival_log_odds(item) + account.shift + product.shift
    reasons = [Reason(*account.hold)] if account.hold else []
    if burst := find_burst(item, product.pace):
        reasons.append(Reason("graph", burst.describe()))
        log_odds = max(log_odds, math.log(burst.reviews / 2))
    log_odds = max(log_odds, 0.0) if reasons else min(log_odds, HIGHEST_WITHOUT_CAUSE)
    return GraphOpinion(1 / (1 + math.exp(-log_odds)), account.ddf, reasons)


def own_log_odds(account_reviews: Values, active_days: Values, extreme: Values, stars_off: Values) -> Values:
    """Throwaway accounts write few reviews in a short life, with extreme ratings far from the product's mean.

    All four together stay below even odds, so that no first review is suspect for being a first review. The weights
    are set by judgement: the result ranks reviews, and only a scan with labels gives a calibrated probability.
    """
    short_life = SHORT_LIFE_DAYS / (SHORT_LIFE_DAYS + active_days)
    few_reviews: Values = account_reviews**-0.5
    return -4.0 + 1.5 * few_reviews + 0.4 * short_life + 0.3 * extreme + 0.15 * stars_off


def _arrival_log_odds(item: Item) -> float:
    """`own_log_odds` with this review counted in."""
    first_at, at = item.account_activity.first_at, item.created_at
    active_days = 0.0 if first_at is None or at is None else abs(at - first_at) / DAY
    extreme = stars_off = 0.0
    if item.rating is not None:
        one, two, three, four, five = stars = item.product_activity.stars
        mean = (one + 2 * two + 3 * three + 4 * four + 5 * five + item.rating) / (sum(stars) + 1)
        extreme, stars_off = float(is_extreme(item.rating)), abs(item.rating - mean)
    return own_log_odds(item.account_activity.reviews + 1.0, active_days, extreme, stars_off)

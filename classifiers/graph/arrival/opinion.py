"""The graph's opinion of a review as it arrives, from the last scan's beliefs and the activity since.

This runs in the serving process for every review, so it is plain Python.

Any belief may hold `lean`: log odds that the scan found beyond `own_log_odds`. An account's may hold `risk` and `ddf`
(its scores) and `hold` (the signal and the words for holding its reviews); a product's, `pace` (its usual reviews
a day of late).
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.graph.arrival.burst import Burst, find_burst
from chaffwall.classifiers.graph.arrival.terms import own_log_odds
from chaffwall.classifiers.item import Item, Reason

Belief: TypeAlias = Mapping[str, Any]

HIGHEST_WITHOUT_CAUSE = -0.05  # log odds
_NO_BELIEF: Belief = {}


class Arrival(NamedTuple):
    graph: float | None
    ddf: float | None
    hold: bool
    reasons: list[Reason]


def assess_arrival(item: Item, account_belief: Belief | None, product_belief: Belief | None) -> Arrival:
    """Abstains when nothing is known of the account or the product. `hold` is the most that the graph asks for."""
    account, product = account_belief or _NO_BELIEF, product_belief or _NO_BELIEF
    if not (account or product or item.account_activity.reviews or item.product_activity.reviews):
        return Arrival(None, None, False, [])

    log_odds = arrival_log_odds(item) + account.get("lean", 0.0) + product.get("lean", 0.0)
    reasons = [Reason(*account["hold"])] if "hold" in account else []
    burst = find_burst(item, product.get("pace"))
    if burst is not None:
        reasons.append(Reason("graph", burst.describe()))
        log_odds = max(log_odds, burst_log_odds(burst))
    log_odds = max(log_odds, 0.0) if reasons else min(log_odds, HIGHEST_WITHOUT_CAUSE)
    return Arrival(1 / (1 + math.exp(-log_odds)), account.get("ddf"), bool(reasons), reasons)


def burst_log_odds(burst: Burst) -> float:
    return math.log(burst.reviews / 2)


def arrival_log_odds(item: Item) -> float:
    """`own_log_odds` with this review counted in."""
    first_at, at = item.account_activity.first_at, item.created_at
    active_days = 0.0 if first_at is None or at is None else abs(at - first_at) / DAY
    extreme = stars_off = 0.0
    if item.rating is not None:
        one, two, three, four, five = stars = item.product_activity.stars
        mean = (one + 2 * two + 3 * three + 4 * four + 5 * five + item.rating) / (sum(stars) + 1)
        extreme, stars_off = float(abs(item.rating - 3) >= 1.5), abs(item.rating - mean)
    return own_log_odds(item.account_activity.reviews + 1.0, active_days, extreme, stars_off)

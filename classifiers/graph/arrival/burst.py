"""Whether a review is part of a burst on a quiet product, judged from the product's activity alone.

Honest buyers also come in a rush: at a launch, or when a shop asks them for reviews. So a product's first days and a
verified buyer each get the benefit of the doubt, which only a run of one extreme rating from new accounts outweighs.
"""

import math
from itertools import takewhile
from typing import NamedTuple

from chaffwall.classifiers.durations import DAY, HOUR
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.ratings import is_praise, is_scorn

WINDOWS = {HOUR: "an hour", DAY: "a day", 3 * DAY: "three days", 7 * DAY: "a week"}
FEWEST_REVIEWS = 5
ONE_SIDED = 0.8  # a mailing that asks buyers for reviews also brings a rush, but of mixed opinions
QUIET_PACE = 1.0  # reviews a day
HONEST_SWING = 2.0  # how far a season or a sale may lift the pace
CHANCE = 1e-4
LAUNCH = 14 * DAY
SHORTEST_RUN = 10
RUN_CHANCE = 0.01
MANY_REVIEWS = 150
OWN_BEGINNING = 14 * DAY  # a busy stretch shorter than this, just before a window, may be the same burst


class Burst(NamedTuple):
    reviews: int
    positive: bool
    window: int
    pace: float | None  # reviews a day before the burst; None for a product in its first days
    debuts: int

    def describe(self) -> str:
        usual = "with a short history" if self.pace is None else f"that usually gets {_in_words(self.pace)}"
        debuts = f"; {self.debuts} are their account's first review" if self.debuts > 1 else ""
        side = "positive" if self.positive else "negative"
        return f"Burst of {self.reviews} {side} reviews within {WINDOWS[self.window]} on a product {usual}{debuts}"


def find_burst(item: Item, scanned_pace: float | None = None) -> Burst | None:
    activity, now, rating = item.product_activity, item.created_at, item.rating
    if now is None or rating is None or not (is_praise(rating) or is_scorn(rating)) or activity.first_at is None:
        return None
    if now - activity.first_at < LAUNCH:
        return None if item.verified else _run(item, now, is_praise(rating), None)
    burst = _outrunning(item, now, is_praise(rating), scanned_pace)
    return _run(item, now, burst.positive, burst.pace) if burst and item.verified else burst


def _outrunning(item: Item, now: float, positive: bool, scanned_pace: float | None) -> Burst | None:
    """The shortest window, ending with this review, in which reviews on its side outrun the product's past."""
    activity = item.product_activity
    ages = [now - at for at in activity.recent_times if -HOUR < now - at < 7 * DAY]
    if len(ages) + 1 < FEWEST_REVIEWS:
        return None
    ages.sort()
    for window in WINDOWS:
        if ages[FEWEST_REVIEWS - 2] >= window or (window == HOUR and now % DAY == 0):  # a bare date has no hour
            continue
        inside = [index for index, at in enumerate(activity.recent_times) if -HOUR < now - at < window]
        # Before a scan, nothing says when the earlier reviews came. If they are many, it may have been lately.
        may_be_busy = scanned_pace is None and activity.reviews > MANY_REVIEWS
        if may_be_busy and window > HOUR and len(inside) == len(activity.recent_times):
            return None
        earlier, exposure = _past(item, now, window, len(inside), 0 if may_be_busy else OWN_BEGINNING)
        pace = max(earlier / exposure * DAY, scanned_pace or 0.0)
        if pace > QUIET_PACE:
            return None
        stars = activity.recent_stars
        allies = [index for index in inside if (is_praise if positive else is_scorn)(stars[index])]
        reviews = len(allies) + 1
        if reviews < max(FEWEST_REVIEWS, ONE_SIDED * (len(inside) + 1)):
            continue
        if _chance_of(reviews, pace * exposure / DAY, HONEST_SWING * window / exposure) < CHANCE:
            return Burst(reviews, positive, window, pace, _debuts(item, allies))
    return None


def _past(item: Item, now: float, window: int, inside: int, shortest: int) -> tuple[int, float]:
    """Reviews before the window and the seconds that they took: over the product's life, or of late if busier."""
    activity = item.product_activity
    earlier, exposure = max(activity.reviews - inside, 1), now - (activity.first_at or 0.0) - window
    recent, recent_exposure = len(activity.recent_times) - inside, now - min(activity.recent_times) - window
    if recent_exposure > shortest and recent * exposure > earlier * recent_exposure:
        return recent, recent_exposure
    return earlier, exposure


def _chance_of(count: int, earlier: float, ratio: float) -> float:
    """About the chance of `count` or more, where `earlier` came in a stretch of which the window is `ratio` times.

    The pace is itself an estimate, which makes the Poisson tail a negative binomial one.
    """
    shape, share = earlier + 0.5, ratio / (1 + ratio)
    fall = share * max((count + shape) / (count + 1), 1.0)
    if fall >= 1:
        return 1.0
    ways = math.lgamma(count + shape) - math.lgamma(shape) - math.lgamma(count + 1)
    return math.exp(ways + count * math.log(share) + shape * math.log1p(-share)) / (1 - fall)


def _run(item: Item, now: float, positive: bool, pace: float | None) -> Burst | None:
    """This hour's latest reviews, if all give one extreme rating, which the product's others do not explain."""
    activity, extreme = item.product_activity, 5 if positive else 1
    if item.rating != extreme or len(activity.recent_times) + 1 < SHORTEST_RUN:
        return None
    window = HOUR if now % DAY else DAY  # a bare date has no hour
    if window == DAY and now - (activity.first_at or 0.0) < DAY:
        return None
    inside = [index for index, at in enumerate(activity.recent_times) if -HOUR < now - at < window]
    run = list(takewhile(lambda index: activity.recent_stars[index] == extreme, reversed(inside)))
    reviews, debuts = len(run) + 1, _debuts(item, run)
    if reviews < SHORTEST_RUN or debuts < ONE_SIDED * reviews:
        return None
    # Laplace's rule of succession. A run that is all of a rush needs no such test.
    alike, rated = activity.stars[extreme - 1] - len(run), sum(activity.stars) - len(run)
    if len(run) < len(inside) and math.prod((alike + 1 + n) / (rated + 2 + n) for n in range(reviews)) > RUN_CHANCE:
        return None
    return Burst(reviews, positive, window, pace, debuts)


def _debuts(item: Item, allies: list[int]) -> int:
    is_debut = item.account is not None and not item.account_activity.reviews
    return is_debut + sum(item.product_activity.recent_debuts[index] for index in allies)


def _in_words(pace: float) -> str:
    return "about one a day" if pace > 2 / 3 else f"one every {1 / pace:,.0f} days"

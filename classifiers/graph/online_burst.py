"""Whether a review is part of a burst on a quiet product, judged from the product's trail alone."""

import math
from typing import NamedTuple

from classifiers.item import Item

HOUR, DAY = 3_600, 86_400
WINDOWS = {HOUR: "an hour", DAY: "a day", 3 * DAY: "three days", 7 * DAY: "a week"}
FEWEST_REVIEWS = 5
ONE_SIDED = 0.8  # a mailing that asks buyers for reviews also brings a rush, but of mixed opinions
QUIET_PACE = 1.0  # reviews a day
HONEST_SWING = 2.0  # how far a season or a sale may lift the pace
CHANCE = 1e-4
FEWEST_ON_NEW_PRODUCT = 10
MANY_REVIEWS = 150
OWN_BEGINNING = 14 * DAY  # a busy stretch shorter than this, just before a window, may be the same burst


class Burst(NamedTuple):
    reviews: int
    positive: bool
    window: int
    pace: float | None  # reviews a day before the burst; None for a product without a past
    debuts: int

    def describe(self) -> str:
        usual = "with no earlier reviews" if self.pace is None else f"that usually gets {_in_words(self.pace)}"
        debuts = f"; {self.debuts} are their account's first review" if self.debuts > 1 else ""
        side = "positive" if self.positive else "negative"
        return f"Burst of {self.reviews} {side} reviews within {WINDOWS[self.window]} on a product {usual}{debuts}"


def find_burst(item: Item, scanned_pace: float | None = None) -> Burst | None:
    """The shortest window, ending with this review, in which reviews on its side outrun the product's past."""
    trail, now, rating = item.product_trail, item.created_at, item.rating
    if now is None or rating is None or 2.5 <= rating < 3.5 or trail.first_at is None:
        return None
    ages = [now - at for at in trail.recent_times if -HOUR < now - at < 7 * DAY]
    if len(ages) + 1 < FEWEST_REVIEWS:
        return None
    ages.sort()
    positive = rating > 3
    lifetime = now - trail.first_at
    for window in WINDOWS:
        if ages[FEWEST_REVIEWS - 2] >= window or (window == HOUR and now % DAY == 0):  # a bare date has no hour
            continue
        if lifetime < max(2 * window, DAY):
            return _burst_on_new_product(item, now, positive) if window == HOUR else None
        inside = [index for index, at in enumerate(trail.recent_times) if -HOUR < now - at < window]
        # Before a scan, nothing says when the reviews behind the trail came. If they are many, it may have been lately.
        may_be_busy = scanned_pace is None and trail.reviews > MANY_REVIEWS
        if may_be_busy and window > HOUR and len(inside) == len(trail.recent_times):
            return None
        earlier, exposure = _past(item, now, window, len(inside), 0 if may_be_busy else OWN_BEGINNING)
        pace = max(earlier / exposure * DAY, scanned_pace or 0.0)
        if pace > QUIET_PACE:
            return None
        stars = trail.recent_stars
        allies = [index for index in inside if (stars[index] > 3 if positive else 0 < stars[index] < 3)]
        reviews = len(allies) + 1
        if reviews < max(FEWEST_REVIEWS, ONE_SIDED * (len(inside) + 1)):
            continue
        if _chance_of(reviews, pace * exposure / DAY, HONEST_SWING * window / exposure) < CHANCE:
            return Burst(reviews, positive, window, pace, _debuts(item, allies))
    return None


def _past(item: Item, now: float, window: int, inside: int, shortest: int) -> tuple[int, float]:
    """Reviews before the window and the seconds that they took: over the product's life, or of late if busier."""
    trail = item.product_trail
    earlier, exposure = max(trail.reviews - inside, 1), now - (trail.first_at or 0.0) - window
    recent, recent_exposure = len(trail.recent_times) - inside, now - min(trail.recent_times) - window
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


def _burst_on_new_product(item: Item, now: float, positive: bool) -> Burst | None:
    """Without a past, a rush may be a launch. It takes one extreme rating from all, and new accounts, to hold it."""
    trail, extreme = item.product_trail, 5 if positive else 1
    inside = [index for index, at in enumerate(trail.recent_times) if -HOUR < now - at < HOUR]
    allies = [index for index in inside if trail.recent_stars[index] == extreme]
    reviews, debuts = len(allies) + 1, _debuts(item, allies)
    if item.rating != extreme or reviews < max(FEWEST_ON_NEW_PRODUCT, 0.95 * (len(inside) + 1)):
        return None
    return Burst(reviews, positive, HOUR, None, debuts) if debuts >= ONE_SIDED * reviews else None


def _debuts(item: Item, allies: list[int]) -> int:
    is_debut = item.account is not None and not item.account_trail.reviews
    return is_debut + sum(item.product_trail.recent_debuts[index] for index in allies)


def _in_words(pace: float) -> str:
    return "about one a day" if pace > 2 / 3 else f"one every {1 / pace:,.0f} days"

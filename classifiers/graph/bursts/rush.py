"""Whether a rush of reviews on one product is an attack or a crowd. Plain Python, since arrivals use it too.

Speed alone proves nothing: a launch, a sale, a mailing and a bad batch all bring a rush. But a crowd rates as the
product's other reviewers do, or as fans or the disappointed do, and is made of its usual reviewers, of first-time ones
or of buyers. An attack adds one extreme rating to the product's usual traffic, mostly from newcomers. The log odds are
the ratio of the two likelihoods of the ratings and the authors, with a prior that falls as the rush lasts longer.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from chaffwall.classifiers.durations import DAY, HOUR
from chaffwall.classifiers.ratings import is_praise, is_scorn

BY_NEWCOMER, BY_REGULAR, BY_BUYER = range(3)  # a verified buyer is a buyer, however new the account

FEWEST_REVIEWS = 5
LONGEST = 14 * DAY
SLOWEST = 1.0  # reviews a day; a slower run is a drift, which is offered for a look and not held
LAUNCH, LAUNCH_REVIEWS = 14 * DAY, 100  # it is over at this age, or after so many
HONEST_SWING = 1.5  # how far the time of day or a season lifts a product's pace
CHANCE = 0.02  # that the pace alone brings so many, above which they are no rush: a product may just get worse

# Shares of one to five stars, or of the three kinds of author. A crowd varies around them as a Dirichlet does, whose
# weight is in reviews.
SHOP_STARS, SHOP_AUTHORS = (0.07, 0.05, 0.09, 0.2, 0.59), (0.5, 0.3, 0.2)  # where a site has shown nothing else
_SHOP_WEIGHT, _CROWD_WEIGHT, _MOST_WEIGHT = 6, 10, 30
_FANS, _DISAPPOINTED = (0.015, 0.015, 0.05, 0.17, 0.75), (0.48, 0.26, 0.11, 0.07, 0.08)
_FIRST_TIMERS, _BUYERS = (0.93, 0.06, 0.01), (0.06, 0.04, 0.9)
# Attacks, each with how often it is met: the share of the extreme among their ratings, and who writes them.
_EXTREMES = {0.98: 0.68, 0.8: 0.28, 0.55: 0.04}
_EXTREMES_AT_LAUNCH = {0.98: 0.68}  # four stars among five are what its fans give
_HIRED = {
    (0.985, 0.01, 0.005): 0.76,
    (0.5, 0.495, 0.005): 0.08,
    (0.03, 0.965, 0.005): 0.135,
    (0.75, 0.03, 0.22): 0.02,
    (0.02, 0.02, 0.96): 0.005,
}
_BUYERS_FLOOD = 10  # an hour: few buy a product to run it down, so slower scorn from buyers is always honest
_STRAY = 0.003  # the share of an attack's ratings that is each star off its side

# The prior, in nats, chosen with `benchmarks.graph.review_fraud`.
_IN_A_DAY = -0.3
_PER_LOG_DAYS = -0.6
_AT_LAUNCH = -2.0
_DAYS_BETWEEN_CROWDS = 10_000


class Burst(NamedTuple):
    log_odds: float
    reviews: int
    positive: bool
    seconds: float
    pace: float | None  # reviews a day around it; None at a launch
    newcomers: int

    def describe(self) -> str:
        usual = "in its first days" if self.pace is None else f"that usually gets {_pace_in_words(self.pace)}"
        new = f"; {self.newcomers} are by new accounts or guests" if self.newcomers > 1 else ""
        side = "positive" if self.positive else "negative"
        return f"Burst of {self.reviews} {side} reviews within {_span_in_words(self.seconds)} on a product {usual}{new}"


@dataclass(frozen=True)
class Rush:
    """All of a product's rated reviews in a period in which praise, or scorn, came fast."""

    reviews: Counter[tuple[int, int]]  # by star and kind of author
    positive: bool
    seconds: float
    others: float  # the rated reviews of a stretch that sets the product's pace
    stretch: float  # its seconds
    is_launch: bool
    usual_stars: Sequence[float]  # counts, from other times
    usual_authors: Sequence[float]

    def as_burst(self, least_log_odds: float) -> tuple[Burst, set[tuple[int, int]]] | None:
        """If it is one, the burst, and which stars from which kinds of author are likelier fake than not."""
        stars, authors = _shares(self.usual_stars, SHOP_STARS), _shares(self.usual_authors, SHOP_AUTHORS)
        on_side = is_praise if self.positive else is_scorn
        allies = Counter({kind: count for kind, count in self.reviews.items() if on_side(kind[0])})
        pace = (self.others + 0.5) / self.stretch * DAY
        chance = chance_of(self.reviews.total(), self.others, HONEST_SWING * self.seconds / self.stretch)
        if chance > CHANCE or allies.total() < SLOWEST * self.seconds / DAY:
            return None

        extra = 1 - pace * self.seconds / DAY / self.reviews.total()  # the share of the reviews beyond the pace
        usual = {(star, who): (1 - extra) * stars[star - 1] * authors[who] for star, who in self.reviews}
        attacks = []
        for extreme, often in (_EXTREMES_AT_LAUNCH if self.is_launch and self.positive else _EXTREMES).items():
            given = [extreme, 1 - extreme - 3 * _STRAY, _STRAY, _STRAY, _STRAY][:: -1 if self.positive else 1]
            for hired, how_often in _HIRED.items():
                fake = {(star, who): extra * given[star - 1] * hired[who] for star, who in self.reviews}
                fit = sum(count * math.log(usual[kind] + fake[kind]) for kind, count in self.reviews.items())
                attacks.append((fit + math.log(often * how_often), fake))
        log_odds = _log_sum(fit for fit, _ in attacks) - self._as_crowd(stars, authors, extra)
        log_odds += _IN_A_DAY + _PER_LOG_DAYS * math.log(max(self.seconds, HOUR) / DAY) + _AT_LAUNCH * self.is_launch
        log_odds -= math.log1p(chance * pace * _DAYS_BETWEEN_CROWDS)  # any review might have begun a streak

        _, fake = max(attacks, key=lambda attack: attack[0])
        buyers = sum(count for (_, who), count in allies.items() if who == BY_BUYER)
        is_flood = buyers >= _BUYERS_FLOOD * max(self.seconds / HOUR, 1)
        spares_buyers = 2 * buyers < allies.total() or not (self.positive or is_flood)
        accused = {kind for kind in allies if fake[kind] > usual[kind] and not (spares_buyers and kind[1] == BY_BUYER)}
        count = sum(allies[kind] for kind in accused)
        if log_odds < least_log_odds or count < FEWEST_REVIEWS:
            return None
        newcomers = sum(allies[kind] for kind in accused if kind[1] == BY_NEWCOMER)
        return Burst(log_odds, count, self.positive, self.seconds, None if self.is_launch else pace, newcomers), accused

    def _as_crowd(self, stars: Sequence[float], authors: Sequence[float], extra: float) -> float:
        """The log likelihood of the ratings and the authors, were they honest."""
        by_star, by_author = [0] * 5, [0] * 3
        for (star, who), count in self.reviews.items():
            by_star[star - 1] += count
            by_author[who] += count

        def joined_by(crowd: Sequence[float], usual: Sequence[float]) -> list[float]:
            return [extra * theirs + (1 - extra) * others for theirs, others in zip(crowd, usual, strict=True)]

        known = min(sum(self.usual_stars) + _SHOP_WEIGHT, _MOST_WEIGHT)
        fans, first_timers = (0.5, 0.4) if self.is_launch else (0.1, 0.25)
        # A product that gets worse draws more reviews than before, but seldom many times as many.
        disappointed = 0.3 * min(1.0, 3 * (1 - extra) + 0.1)
        of_stars = [
            (1 - fans, stars, known),
            (fans, joined_by(_FANS, stars), _MOST_WEIGHT),
            (disappointed, _DISAPPOINTED, _CROWD_WEIGHT),
        ]
        # On a site that verifies purchases, first-time reviewers are nearly always verified as often as others.
        verified = self.usual_authors[BY_BUYER] / (sum(self.usual_authors) + _SHOP_WEIGHT)
        as_verified = [share * (1 - verified) for share in _FIRST_TIMERS]
        as_verified[BY_BUYER] += verified
        of_authors = [
            (0.8 - first_timers, authors, _CROWD_WEIGHT),
            (0.9 * first_timers, joined_by(as_verified, authors), _CROWD_WEIGHT),
            (0.1 * first_timers, joined_by(_FIRST_TIMERS, authors), _CROWD_WEIGHT),
            (0.2, joined_by(_BUYERS, authors), _CROWD_WEIGHT),
        ]
        return sum(
            _log_sum(math.log(often) + _log_polya(counts, shares, weight) for often, shares, weight in crowds)
            for counts, crowds in ((by_star, of_stars), (by_author, of_authors))
        )


def is_launch(age: float, earlier: int) -> bool:
    """Whether a product of this age, with so many reviews, has yet to show its pace."""
    return age < LAUNCH and earlier < LAUNCH_REVIEWS


def chance_of(count: int, others: float, ratio: float) -> float:
    """About the chance of `count` or more. The pace is an estimate, so the tail is a negative binomial one."""
    shape, share = others + 0.5, ratio / (1 + ratio)
    fall = share * max((count + shape) / (count + 1), 1.0)
    if fall >= 1:
        return 1.0
    ways = math.lgamma(count + shape) - math.lgamma(shape) - math.lgamma(count + 1)
    return math.exp(ways + count * math.log(share) + shape * math.log1p(-share)) / (1 - fall)


def duration(first: float, last: float, count: int, reference: float) -> float:
    """The seconds that reviews took. They fall short of their period by about one gap, and a bare date is a day."""
    if are_dates(first, last, reference):
        return last - first + DAY
    return max((last - first) * count / max(count - 1, 1), 1.0)


def are_dates(first: Any, last: Any, reference: Any) -> Any:
    """Whether a period's ends, or arrays of them, are dates without a time.

    Those come as midnight, in UTC or in the shop's own zone. The second kind is known by lying whole days from
    `reference`, the time of another of the product's reviews.
    """
    is_local = _is_whole_days(abs(first - reference)) & ((first == last) | _is_whole_days(last - first))
    return (first % DAY == 0) & (last % DAY == 0) | is_local


def _is_whole_days(seconds: Any) -> Any:
    """Give or take the hour of summer time."""
    return (seconds > HOUR) & (seconds % HOUR == 0) & ((seconds + HOUR) % DAY <= 2 * HOUR)


def _shares(counts: Sequence[float], otherwise: Sequence[float]) -> list[float]:
    total = sum(counts) + _SHOP_WEIGHT
    return [(count + _SHOP_WEIGHT * share) / total for count, share in zip(counts, otherwise, strict=True)]


def _log_polya(counts: Sequence[int], shares: Sequence[float], weight: float) -> float:
    """Of one sequence with these counts, drawn with shares that are themselves drawn around `shares`."""
    pairs = zip(counts, shares, strict=True)
    each = sum(math.lgamma(count + weight * share) - math.lgamma(weight * share) for count, share in pairs if count)
    return each + math.lgamma(weight) - math.lgamma(weight + sum(counts))


def _log_sum(logs: Iterable[float]) -> float:
    highest, *rest = sorted(logs, reverse=True)
    return highest + math.log1p(sum(math.exp(value - highest) for value in rest))


def _pace_in_words(pace: float) -> str:
    if pace < 2 / 3:
        return f"one every {1 / pace:,.0f} days"
    return "about one a day" if pace < 1.5 else f"about {pace:,.0f} a day"


def _span_in_words(seconds: float) -> str:
    unit, length, one = ("hours", HOUR, "an hour") if seconds < DAY else ("days", DAY, "a day")
    count = max(math.ceil(seconds / length - 0.1), 1)
    return one if count == 1 else f"{count} {unit}"

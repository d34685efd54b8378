"""Bursts in hindsight, on products of any pace.

Runs of a product's praise, or scorn, that outpace the times around them are seeds. Each grows into the period in which
that side came at the seed's pace rather than the usual one, and `Rush` judges all the reviews of that period.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.graph.bursts import rush
from chaffwall.classifiers.graph.bursts.rush import BY_BUYER, BY_NEWCOMER, BY_REGULAR, Burst, Rush
from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scaling import poisson_surprise
from chaffwall.classifiers.probability import Floats
from chaffwall.classifiers.ratings import is_praise, is_scorn, stars_of

LEAST_LOG_ODDS = 0.5
RUN_GROWTH = 1.4  # from one length of seed to the next
LONG_RUN = 180 * DAY  # the past that sets a product's pace, unless the times just before or after are busier
NEARBY = 4  # how many times a period's length those are
STRAGGLERS = 0.25  # as a share of a period's reviews, how many nearby may be its own and no sign of a busy time
USUAL_REVIEWS = 200  # the latest that say how a product is rated, and by whom
SITE_WEIGHT = 10  # reviews by the site's mix of authors that are counted in with those
MOST_SEEDS = 200  # of a product's, in each round
ROUNDS = 4  # a burst that has been found no longer hides the next


@dataclass(frozen=True)
class FoundBurst:
    reviews: Indices
    burst: Burst


def find_bursts(graph: ReviewGraph, products: Indices | None = None) -> list[FoundBurst]:
    """The surest first. With `products`, only theirs."""
    usable = np.isfinite(graph.time) & np.isfinite(graph.stars)
    if not usable.any():
        return []
    author = np.select([graph.verified, graph.by_newcomer], [BY_BUYER, BY_NEWCOMER], BY_REGULAR)
    site_authors = SITE_WEIGHT * np.bincount(author[usable], minlength=3) / usable.sum()
    latest = float(graph.time[usable].max()) * DAY
    if products is not None:
        usable &= np.isin(graph.product, products)
    found: list[FoundBurst] = []
    for _ in range(ROUNDS):
        reviews = np.flatnonzero(usable)
        reviews = reviews[np.lexsort((graph.time[reviews], graph.product[reviews]))]
        lines = _Lines(graph.only(reviews), author[reviews], site_authors, latest)
        new = [FoundBurst(np.sort(reviews[places]), burst) for places, burst in lines.bursts()]
        if not new:
            break
        found += new
        taken = np.concatenate([each.reviews for each in new])
        usable &= np.isin(graph.product, graph.product[taken])
        usable[taken] = False
    return sorted(found, key=lambda each: -each.burst.log_odds)


class _Lines:
    """Dated and rated reviews in order of product and time. A "place" is an index into them."""

    def __init__(self, graph: ReviewGraph, author: Indices, site_authors: Floats, latest: float) -> None:
        self.product, self.star, self.author = graph.product, stars_of(graph.stars), author
        self.site_authors, self.latest = site_authors, latest
        self.time = (graph.time * DAY).round()
        # One rising key for all products, so far apart that no period reaches from one into another.
        self.key = self.time + graph.product * (np.ptp(np.append(self.time, latest)) + 3 * LONG_RUN)
        self.start = np.searchsorted(graph.product, graph.product)
        self.end = np.searchsorted(graph.product, graph.product, side="right")
        self.reference = self.time[np.where(self.time > self.time[self.start], self.start, self.end - 1)]

    def bursts(self) -> Iterator[tuple[Indices, Burst]]:
        for positive, on_side in ((False, is_scorn), (True, is_praise)):
            allies = np.flatnonzero(on_side(self.star))
            keys = self.key[allies]
            settled, tries = np.zeros(len(self.key), bool), Counter[int]()
            judged: set[tuple[int, int]] = set()
            for first, last, usual in self._seeds(allies, keys):
                product = int(self.product[allies[first]])
                if tries[product] >= MOST_SEEDS or settled[allies[first : last + 1]].any():
                    continue
                tries[product] += 1
                first, last = self._grown(allies, keys, first, last, usual)
                if (first, last) not in judged and not settled[allies[first : last + 1]].any():
                    judged.add((first, last))
                    if found := self._judged(allies[first], allies[last], positive):
                        settled[allies[first : last + 1]] = True
                        yield found

    def _seeds(self, allies: Indices, keys: Floats) -> Iterator[tuple[int, int, float]]:
        """The first and last of each run of allies, and their usual number a second; the most surprising first."""
        seeds = [(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0), np.zeros(0))]
        first, length = np.arange(len(allies)), rush.FEWEST_REVIEWS
        long_run = (first - keys.searchsorted(keys - LONG_RUN)) / LONG_RUN
        while len(first := first[first + length <= len(allies)]):
            first = first[keys[first + length - 1] - keys[first] <= rush.LONGEST]
            seconds = keys[first + length - 1] - keys[first]
            opens = self.time[allies[first]]
            are_dates = rush.are_dates(opens, opens + seconds, self.reference[allies[first]])
            seconds = np.where(are_dates, seconds + DAY, np.maximum(seconds, 1))
            # A long run of a steady seller's reviews is slow, and a look at every few of them is enough.
            is_quick = (length > rush.HONEST_SWING * long_run[first] * seconds) & (first % (length // 10 + 1) == 0)
            quick, seconds = first[is_quick], seconds[is_quick]
            others, stretch = self._busiest_around(keys, allies[quick], allies[quick + length - 1], seconds)
            usual = (others + 0.5) / stretch
            surprise = poisson_surprise(np.full(len(quick), length), rush.HONEST_SWING * usual * seconds)
            odd = surprise > -math.log(rush.CHANCE)
            seeds.append((quick[odd], quick[odd] + length - 1, usual[odd], surprise[odd]))
            length = math.ceil(length * RUN_GROWTH)
        first, last, usual, surprise = (np.concatenate(column) for column in zip(*seeds, strict=True))
        order = np.argsort(-surprise, kind="stable")
        return zip(first[order].tolist(), last[order].tolist(), usual[order].tolist(), strict=True)

    def _busiest_around(self, keys: Floats, first: Indices, last: Indices, seconds: Floats) -> tuple[Indices, Floats]:
        """Of the long past and the times just before and after each period, the one with the most `keys` a second.

        Its count and its length. A stretch ends with the product's life and the site's, but is never shorter than
        the period. A product has no past until its first review, which is as if none had come for a launch's length.
        """
        opens, closes = self.key[first], self.key[last]
        age, since = opens - self.key[self.start[first]], self.latest - self.time[last]
        before, after = keys.searchsorted(opens), keys.searchsorted(closes, side="right")
        near = NEARBY * seconds
        counts = np.array([
            before - keys.searchsorted(opens - LONG_RUN),
            before - keys.searchsorted(opens - near),
            keys.searchsorted(closes + near, side="right") - after,
        ])  # fmt: skip
        lengths = np.maximum([age.clip(rush.LAUNCH, LONG_RUN), np.minimum(near, age), np.minimum(near, since)], seconds)
        stragglers = np.outer([0, 1, 1], np.maximum(2, STRAGGLERS * (after - before)))
        busiest = ((counts - stragglers) / lengths).argmax(axis=0), np.arange(len(first))
        return counts[busiest], lengths[busiest]

    def _grown(self, allies: Indices, keys: Floats, first: int, last: int, usual: float) -> tuple[int, int]:
        """The run about a seed that is likeliest to have come at its own pace, not the usual one."""
        middle = (first + last) // 2
        low = int(keys.searchsorted(keys[last] - rush.LONGEST))
        high = int(keys.searchsorted(keys[first] + rush.LONGEST, side="right"))
        for _ in range(2):
            count = last - first + 1
            pace = max(count / self._duration(allies[first], allies[last], count), 2 * usual)
            gain = np.arange(high - low) * math.log(pace / usual) - (keys[low:high] - keys[low]) * (pace - usual)
            first = low + int(gain[: middle - low + 1].argmin())
            last = middle + int(gain[middle - low :].argmax())
        return first, last

    def _duration(self, first: int, last: int, count: int) -> float:
        return rush.duration(self.time[first], self.time[last], count, self.reference[first])

    def _judged(self, first: int, last: int, positive: bool) -> tuple[Indices, Burst] | None:
        low, high = int(self.key.searchsorted(self.key[first])), int(self.key.searchsorted(self.key[last], "right"))
        seconds = self._duration(first, last, high - low)
        [others], [stretch] = self._busiest_around(self.key, np.array([first]), np.array([last]), np.array([seconds]))
        start = self.start[first]
        is_launch = rush.is_launch(self.time[first] - self.time[start], low - start)
        usual = np.arange(max(start, low - USUAL_REVIEWS), low)
        if len(usual) < USUAL_REVIEWS:  # then those who came later speak for the product too
            usual = np.append(usual, np.arange(high, min(self.end[first], high + USUAL_REVIEWS - len(usual))))
        kinds = list(zip(self.star[low:high].tolist(), self.author[low:high].tolist(), strict=True))
        stars = np.bincount(self.star[usual], minlength=6)[1:].tolist()
        authors = (np.bincount(self.author[usual], minlength=3) + self.site_authors).tolist()
        judged = Rush(Counter(kinds), positive, seconds, int(others), float(stretch), bool(is_launch), stars, authors)
        found = judged.as_burst(LEAST_LOG_ODDS)
        return found and (low + np.flatnonzero([kind in found[1] for kind in kinds]), found[0])

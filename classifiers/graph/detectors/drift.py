"""Drift: like-minded reviews, over a month to a year, from one kind of account that the product seldom sees.

The kinds are new accounts, and those with several or many reviews; verified buyers are none of them. The product's
other reviews say how often one should fall in the period, come from that kind and take that side. A slow attack is
a little unlikely in each respect, and very unlikely in all three.
"""

import numpy as np

from chaffwall.classifiers.graph.grouping import Indices, ranges
from chaffwall.classifiers.graph.priors import Priors
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scaling import absolute_score, binomial_surprise
from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.ratings import is_extreme, is_praise, is_scorn

WINDOW_DAYS = (40, 120, 400)
REGULARS_REVIEWS = (2, 5, 10)
FEWEST_REVIEWS = 4
SITE_WEIGHT = 4  # reviews like the whole site's that are counted in with a product's own
OVERDISPERSION = 0.2  # a product's fortunes change over months, by more than chance
LAUNCH_DAYS, AT_LAUNCH = 30, 0.3  # the weight of a product's first reviewers, who are often testers or fans
STRAGGLER_GAPS, STRAGGLER = 4, 0.7  # the weight of reviews just outside a window, which the best one leaves out
HALF_SCORE_SURPRISE = 10.0


def score(graph: ReviewGraph, priors: Priors) -> Floats | None:
    nats = surprise(graph)
    return None if nats is None else absolute_score(nats, half_at=HALF_SCORE_SURPRISE)


def surprise(graph: ReviewGraph) -> Floats | None:
    usable = np.flatnonzero(np.isfinite(graph.day) & np.isfinite(graph.stars))
    if not len(usable) or np.ptp(graph.day[usable]) == 0:
        return None
    day = (graph.day[usable] - graph.day[usable].min()).astype(np.intp)
    keys = graph.product[usable].astype(np.intp) << 32 | day
    order = np.argsort(keys, kind="stable")
    reviews, calendar = usable[order], _Calendar(keys[order])
    stars, activity = graph.stars[reviews], graph.account_degree[graph.account[reviews]]

    most = np.zeros(len(graph))
    by_newcomer = graph.by_newcomer[reviews]
    for kind in (by_newcomer, *(activity >= least for least in REGULARS_REVIEWS)):
        for side in (is_praise(stars), is_praise(stars) & is_extreme(stars), is_scorn(stars)):
            places, nats = calendar.drifts(kind & ~graph.verified[reviews], side, are_new=kind is by_newcomer)
            np.maximum.at(most, reviews[places], nats)
    return most


class _Calendar:
    """Reviews in order of product and day."""

    def __init__(self, keys: Indices) -> None:
        self.keys, self.product, self.day = keys, keys >> 32, keys & 0xFFFFFFFF
        self.size = np.bincount(self.product)
        self.start = self.size.cumsum() - self.size
        # Every product counts alike, so that one best seller does not set the calendar for all.
        self.site_before = np.append(0, np.bincount(self.day, 1 / self.size[self.product]).cumsum())

    def drifts(self, kind: Flags, side: Flags, *, are_new: bool) -> tuple[Indices, Floats]:
        """The reviews of this kind and side in each product's most surprising window, and the surprise."""
        members = np.flatnonzero(kind & side)
        keys = self.keys[members]
        opens = np.flatnonzero(np.diff(keys, prepend=-1))
        first = np.tile(opens, len(WINDOW_DAYS))
        stop = np.concatenate([keys.searchsorted(keys[opens] + days) for days in WINDOW_DAYS])
        first, stop = first[stop - first >= FEWEST_REVIEWS], stop[stop - first >= FEWEST_REVIEWS]
        product, count = self.product[members[first]], stop - first
        # The reviews fall short of their period by about one gap.
        since, until = self.day[members[first]], self.day[members[stop - 1]]
        until = np.minimum(until + 1 + (until - since) // (count - 1), len(self.site_before) - 1)
        start, end = self.start[product], self.start[product] + self.size[product]
        low, high = self.keys.searchsorted(keys[first]), self.keys.searchsorted(product << 32 | until)

        site, born = self.site_before, self.day[start]
        on_site = np.maximum(
            (site[until] - site[since]) / (site[-1] - site[born]), (until - since) / (len(site) - born)
        )
        chance = np.maximum((high - low - count + SITE_WEIGHT * on_site) / (end - start - count + SITE_WEIGHT), on_site)

        def usual(trait: Flags) -> Floats:
            before = np.append(0, trait.cumsum())
            outside = before[end] - before[high] + before[low] - before[start]
            return np.asarray((outside + SITE_WEIGHT * trait.mean()) / (end - high + low - start + SITE_WEIGHT))

        chance *= usual(side)
        if are_new:  # on a young site, or in a season of new customers, every product has them
            new, every = (np.append(0, np.bincount(self.day, trait).cumsum()) for trait in (kind, None))
            just_then = (new[until] - new[since] - count) / (every[until] - every[since] - count + SITE_WEIGHT)
            chance *= np.maximum(usual(kind), just_then)
        else:
            chance *= usual(kind)

        trials = self.size[product] - 1  # the review that opens the window is there by construction
        nats = binomial_surprise(count - 1, trials, chance) / (1 + OVERDISPERSION * trials * chance)
        nats[since - born <= LAUNCH_DAYS] *= AT_LAUNCH
        most = np.zeros(len(self.size))
        np.maximum.at(most, product, nats)
        best = np.flatnonzero((nats == most[product]) & (nats > 0))
        reach = STRAGGLER_GAPS * (until - since)[best] // count[best]
        earliest = keys.searchsorted(keys[first[best]] - np.minimum(reach, since[best]))
        places, window = ranges(earliest, keys.searchsorted(keys[stop[best] - 1] + reach, side="right"))
        is_inside = (places >= first[best][window]) & (places < stop[best][window])
        return members[places], nats[best][window] * np.where(is_inside, 1, STRAGGLER)

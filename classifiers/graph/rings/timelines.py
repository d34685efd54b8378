"""Reviews in order of product and day, for quick look-ups by product, period and account."""

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.graph.grouping import Indices, ranges
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.probability import Floats
from chaffwall.classifiers.ratings import is_extreme, is_praise, is_scorn

NEGATIVE, NEUTRAL, POSITIVE, UNRATED = range(4)


def sides_of(stars: Floats) -> NDArray[np.int8]:
    return np.select(
        [is_scorn(stars), is_praise(stars), np.isnan(stars)], [NEGATIVE, POSITIVE, UNRATED], NEUTRAL
    ).astype(np.int8)


class Timelines:
    """One entry for each account and product: its latest review. A "place" is an index into these arrays."""

    def __init__(self, graph: ReviewGraph) -> None:
        """Undated reviews are left out, unless they are the majority: then the dates are."""
        dated = np.isfinite(graph.day)
        if 2 * dated.sum() > len(graph):
            review = np.flatnonzero(dated)
            day = (graph.day[review] - graph.day[review].min()).astype(np.int32)
        else:
            review, day = np.arange(len(graph)), np.zeros(len(graph), np.int32)
        self.n_days = int(day.max(initial=0)) + 1
        key = graph.product[review].astype(np.int64) * self.n_days + day
        order = np.argsort(key, kind="stable")
        pair = graph.account[review[order]].astype(np.int64) * graph.n_products + graph.product[review[order]]
        order = order[np.sort(len(pair) - 1 - np.unique(pair[::-1], return_index=True)[1])]

        self.review, self.day, self.key = review[order], day[order], key[order]  # `review` is its number in the graph
        self.account, self.product = graph.account[self.review], graph.product[self.review]
        self.side, self.extreme = sides_of(graph.stars[self.review]), is_extreme(graph.stars[self.review])
        self.reviews_before: Indices = np.append(0, np.bincount(self.day, minlength=self.n_days).cumsum())  # by day
        self.product_size = np.bincount(self.product, minlength=graph.n_products)
        self.account_size = np.bincount(self.account, minlength=graph.n_accounts)
        self.by_account = np.argsort(self.account, kind="stable")
        self.account_start = np.cumsum(self.account_size) - self.account_size
        sides = np.bincount(self.side, minlength=4) + 1.0
        self.side_share = sides / sides[:UNRATED].sum()
        self.extreme_share = float((self.extreme.sum() + 1) / (sides[NEGATIVE] + sides[POSITIVE]))

    def __len__(self) -> int:
        return len(self.review)

    def places_of(self, accounts: Indices) -> Indices:
        """The accounts' reviews, account by account."""
        starts = self.account_start[accounts]
        return self.by_account[ranges(starts, starts + self.account_size[accounts])[0]]

    def bounds(self, products: Indices, first: Indices, last: Indices) -> tuple[Indices, Indices]:
        """Where each product's reviews from its first to its last day start and end."""
        base = products * self.n_days
        return (
            np.searchsorted(self.key, base + np.maximum(first, 0)),
            np.searchsorted(self.key, base + np.minimum(last, self.n_days - 1), side="right"),
        )

    def site_reviews(self, first: Indices, last: Indices) -> Indices:
        before = self.reviews_before
        return before[np.minimum(last + 1, self.n_days)] - before[np.maximum(first, 0)]

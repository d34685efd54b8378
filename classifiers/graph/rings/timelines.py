"""Reviews in order of product and day, for quick look-ups by product, period and account."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.graph.grouping import ranges
from chaffwall.classifiers.graph.review_graph import Floats, Indices, ReviewGraph

NEGATIVE, NEUTRAL, POSITIVE, UNRATED = range(4)


def sides_of(stars: Floats) -> NDArray[np.int8]:
    return np.select([stars < 2.5, stars < 3.5, stars >= 3.5], [NEGATIVE, NEUTRAL, POSITIVE], UNRATED).astype(np.int8)


@dataclass(frozen=True)
class Timelines:
    """One entry for each account and product: its latest review. A "place" is an index into these arrays."""

    review: Indices  # its number in the graph
    account: NDArray[np.int32]
    product: NDArray[np.int32]
    day: NDArray[np.int32]  # from the first review; 0 throughout where the graph has no dates
    side: NDArray[np.int8]
    extreme: NDArray[np.bool_]  # one star or five
    key: Indices  # product * n_days + day, ascending
    n_days: int
    reviews_before: Indices  # by day, on the whole site
    product_size: Indices
    account_size: Indices
    by_account: Indices
    account_start: Indices
    side_share: Floats
    extreme_share: float  # of the ratings that take a side

    def __len__(self) -> int:
        return len(self.review)

    @classmethod
    def from_graph(cls, graph: ReviewGraph) -> Self:
        """Undated reviews are left out, unless they are the majority: then the dates are."""
        dated = np.isfinite(graph.day)
        if 2 * dated.sum() > len(graph):
            review = np.flatnonzero(dated)
            day = (graph.day[review] - graph.day[review].min()).astype(np.int32)
        else:
            review, day = np.arange(len(graph)), np.zeros(len(graph), np.int32)
        n_days = int(day.max(initial=0)) + 1
        key = graph.product[review].astype(np.int64) * n_days + day
        order = np.argsort(key, kind="stable")
        pair = graph.account[review[order]].astype(np.int64) * graph.n_products + graph.product[review[order]]
        order = order[np.sort(len(pair) - 1 - np.unique(pair[::-1], return_index=True)[1])]
        review, day = review[order], day[order]
        account, product, side = graph.account[review], graph.product[review], sides_of(graph.stars[review])
        extreme = np.abs(graph.stars[review] - 3) >= 1.5
        account_size = np.bincount(account, minlength=graph.n_accounts)
        side_counts = np.bincount(side, minlength=4) + 1.0
        return cls(
            review,
            account,
            product,
            day,
            side,
            extreme,
            key[order],
            n_days,
            np.concatenate([[0], np.cumsum(np.bincount(day, minlength=n_days))]),
            np.bincount(product, minlength=graph.n_products),
            account_size,
            np.argsort(account, kind="stable"),
            np.cumsum(account_size) - account_size,
            side_counts / side_counts[:UNRATED].sum(),
            float((extreme.sum() + 1) / (side_counts[NEGATIVE] + side_counts[POSITIVE])),
        )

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

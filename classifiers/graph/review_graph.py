"""Reviews as edges between accounts and products."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chaffwall.classifiers.activity import NEWCOMER_SECONDS
from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.graph.grouping import Indices, group_mean, group_min
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.probability import Flags, Floats


@dataclass(frozen=True)
class ReviewGraph:
    """One entry per review. Accounts and products are numbered in order of first appearance."""

    account: NDArray[np.int32]
    product: NDArray[np.int32]
    stars: Floats  # NaN where there is no rating
    time: Floats  # days since the epoch, NaN where there is no date
    verified: Flags
    n_accounts: int
    n_products: int

    def __len__(self) -> int:
        return len(self.account)

    @cached_property
    def day(self) -> Floats:
        return np.floor(self.time)

    @cached_property
    def account_degree(self) -> Indices:
        return np.bincount(self.account, minlength=self.n_accounts)

    @cached_property
    def product_degree(self) -> Indices:
        return np.bincount(self.product, minlength=self.n_products)

    @cached_property
    def account_first_day(self) -> Floats:
        return group_min(self.account, self.day, self.n_accounts)

    @cached_property
    def by_newcomer(self) -> Flags:
        """Whether each review was written in its account's first days."""
        return self.day - self.account_first_day[self.account] < NEWCOMER_SECONDS / DAY

    @property
    def active_days(self) -> Floats:
        """From each account's first review to its last; 0 without dates."""
        return np.nan_to_num(-group_min(self.account, -self.day, self.n_accounts) - self.account_first_day)

    @property
    def stars_off(self) -> Floats:
        """How far each review is from its product's rating."""
        return np.abs(self.stars - self.ratings()[self.product])

    def ratings(self, without: Flags | None = None) -> Floats:
        """Each product's mean rating; NaN where it has none."""
        stars = self.stars if without is None else np.where(without, np.nan, self.stars)
        return group_mean(self.product, stars, self.n_products)

    @cached_property
    def adjacency(self) -> csr_array:
        """The 0/1 matrix of accounts by products, with sorted rows. A repeated review counts once."""
        matrix = csr_array((np.ones(len(self)), (self.account, self.product)), (self.n_accounts, self.n_products))
        matrix.data[:] = 1
        return matrix

    def joined(self, other: "ReviewGraph") -> "ReviewGraph":
        """These reviews followed by those of `other`, which numbers accounts and products in the same way."""
        return ReviewGraph(
            np.concatenate([self.account, other.account]),
            np.concatenate([self.product, other.product]),
            np.concatenate([self.stars, other.stars]),
            np.concatenate([self.time, other.time]),
            np.concatenate([self.verified, other.verified]),
            max(self.n_accounts, other.n_accounts),
            max(self.n_products, other.n_products),
        )

    def only(self, reviews: Flags | Indices) -> "ReviewGraph":
        """The chosen reviews. Accounts and products keep their numbers."""
        columns = self.account[reviews], self.product[reviews], self.stars[reviews], self.time[reviews]
        return ReviewGraph(*columns, self.verified[reviews], self.n_accounts, self.n_products)

    @classmethod
    def from_items(cls, reviews: Iterable[Item]) -> tuple[Self, list[str], list[str]]:
        """The graph of the reviews that have a target, then its accounts' and its products' names.

        A guest's review has an account of its own, whose name is empty.
        """
        accounts: dict[str | int, int] = {}
        products: dict[str, int] = {}
        columns = {"account": np.int32, "product": np.int32, "stars": float, "time": float, "verified": bool}
        edges = np.fromiter(
            (
                (
                    accounts.setdefault(review.account or len(accounts), len(accounts)),
                    products.setdefault(review.target, len(products)),
                    np.nan if review.rating is None else review.rating,
                    np.nan if review.created_at is None else review.created_at / DAY,
                    bool(review.verified),
                )
                for review in reviews
                if review.target is not None
            ),
            dtype=list(columns.items()),
        )
        account, product, stars, time, verified = (edges[name].copy() for name in columns)
        names = [name if isinstance(name, str) else "" for name in accounts]
        return cls(account, product, stars, time, verified, len(accounts), len(products)), names, list(products)

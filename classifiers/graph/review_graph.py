"""Reviews as edges between accounts and products."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from classifiers.item import Item

SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class ReviewGraph:
    """One entry per review. Accounts and products are numbered in order of first appearance."""

    account: NDArray[np.int32]
    product: NDArray[np.int32]
    stars: NDArray[np.float64]  # NaN where there is no rating
    day: NDArray[np.float64]  # whole days since the epoch, NaN where there is no date
    n_accounts: int
    n_products: int

    def __len__(self) -> int:
        return len(self.account)

    @classmethod
    def from_items(cls, reviews: Iterable[Item]) -> tuple[Self, list[str], list[str]]:
        """The graph of the reviews that have an account and a target, then its accounts' and its products' names."""
        accounts: dict[str, int] = {}
        products: dict[str, int] = {}
        edges = np.fromiter(
            (
                (
                    accounts.setdefault(review.account, len(accounts)),
                    products.setdefault(review.target, len(products)),
                    np.nan if review.rating is None else review.rating,
                    np.nan if review.created_at is None else review.created_at // SECONDS_A_DAY,
                )
                for review in reviews
                if review.account is not None and review.target is not None
            ),
            dtype=[("account", np.int32), ("product", np.int32), ("stars", np.float64), ("day", np.float64)],
        )
        account, product, stars, day = (edges[name].copy() for name in ("account", "product", "stars", "day"))
        return cls(account, product, stars, day, len(accounts), len(products)), list(accounts), list(products)

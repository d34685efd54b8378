"""How much of each product's labelled reviews was spam: a product that buys fakes goes on buying them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.item import Item

FEATURE = "spam among the product's labelled reviews"
_PRIOR_REVIEWS = 5  # imagined ones at the site's own rate, so that a few labels say little
_MAX_PRODUCTS = 20_000
_FOLDS = 5


@dataclass(frozen=True, slots=True)
class ProductRecord:
    log_odds: dict[str, float]  # against the site's own, so an unknown product has zero

    @classmethod
    def fit(cls, items: Sequence[Item], is_spam: NDArray[np.bool_], rate: float) -> Self:
        labels = Counter(item.target for item in items if item.target is not None)
        spam = Counter(item.target for item, fake in zip(items, is_spam, strict=True) if fake)
        log_odds = {}
        for product, count in labels.most_common(_MAX_PRODUCTS):
            odds = (spam[product] / rate + _PRIOR_REVIEWS) / ((count - spam[product]) / (1 - rate) + _PRIOR_REVIEWS)
            log_odds[product] = float(np.log(odds))
        return cls(log_odds)

    @classmethod
    def fit_held_out(
        cls, items: Sequence[Item], is_spam: NDArray[np.bool_], seed: int
    ) -> tuple[Self, NDArray[np.float64]]:
        """The record, and a column for these same reviews in which none sees its own label."""
        rate, column = float(is_spam.mean()), np.empty(len(items))
        folds = np.random.default_rng(seed).permutation(len(items)) % _FOLDS
        for fold in range(_FOLDS):
            train, test = np.flatnonzero(folds != fold).tolist(), np.flatnonzero(folds == fold).tolist()
            record = cls.fit([items[row] for row in train], is_spam[train], rate)
            column[test] = record.of([items[row] for row in test])
        return cls.fit(items, is_spam, rate), column

    def of(self, items: Sequence[Item]) -> NDArray[np.float64]:
        return np.array([self.log_odds.get(item.target or "", 0.0) for item in items])

"""Scaling, and the paper's three ways to keep the ten best features."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.accounts.profiles import typical_values

Selector: TypeAlias = Literal["all", "chi-square", "anova", "information-gain"]
SELECTORS: tuple[Selector, ...] = get_args(Selector)
BEST = 10
_LIMIT = 4.0  # standard deviations: one freak value must not outvote every other feature


@dataclass(frozen=True, slots=True)
class Selection:
    """The columns that the models see, completed and standardised."""

    columns: NDArray[np.int64]
    typical: NDArray[np.float64]
    mean: NDArray[np.float64]
    deviation: NDArray[np.float64]

    @classmethod
    def fit(cls, table: NDArray[np.float64], is_spam: NDArray[np.bool_], selector: Selector) -> Self:
        typical = typical_values(table, is_spam)
        table = np.where(np.isnan(table), typical, table)
        deviation = table.std(axis=0)
        columns = np.flatnonzero(deviation > 1e-9)
        if not len(columns):  # the reviews are all alike, and the models can only learn the base rate
            columns, deviation = np.zeros(1, np.int64), np.full(1, 1e18)
        elif selector != "all":
            merit = _merit(table[:, columns], is_spam, selector)
            columns = np.sort(columns[np.argsort(-merit, kind="stable")[:BEST]])
        return cls(columns, typical[columns], table.mean(axis=0)[columns], deviation[columns])

    def apply(self, table: NDArray[np.float64]) -> NDArray[np.float64]:
        chosen = table[:, self.columns]
        standard = (np.where(np.isnan(chosen), self.typical, chosen) - self.mean) / self.deviation
        return np.asarray(standard.clip(-_LIMIT, _LIMIT))


def _merit(table: NDArray[np.float64], is_spam: NDArray[np.bool_], selector: Selector) -> NDArray[np.float64]:
    from sklearn.feature_selection import chi2, r_regression

    if selector == "chi-square":
        return np.asarray(chi2((table - table.min(axis=0)) / np.ptp(table, axis=0), is_spam)[0])
    if selector == "anova":
        # With two classes F rises with the squared correlation, which stays finite when a feature parts them exactly.
        return np.asarray(r_regression(table, is_spam.astype(float)) ** 2)
    return np.array([_information_gain(column, is_spam) for column in table.T])


def _information_gain(column: NDArray[np.float64], is_spam: NDArray[np.bool_]) -> float:
    from sklearn.metrics import mutual_info_score

    edges = np.unique(np.quantile(column, np.linspace(0.1, 0.9, 9)))
    bins = edges.searchsorted(column) + edges.searchsorted(column, side="right")  # a common value is a bin of its own
    counts = np.bincount(2 * bins + is_spam, minlength=4 * len(edges) + 2).reshape(-1, 2)
    return float(mutual_info_score(None, None, contingency=counts))

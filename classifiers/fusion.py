"""One verdict from the detectors' opinions, each weighed by its name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.logistic import Logistic
from chaffwall.classifiers.probability import Flags, Floats

Opinions: TypeAlias = dict[str, Floats]
"""Each signal's log odds for a batch. Zero is no opinion, and so is a missing name."""

_SUREST = 12.0  # log odds beyond this are an accident of length, not more evidence


def bounded(log_odds: Floats) -> Floats:
    return np.minimum(np.maximum(log_odds, -_SUREST), _SUREST)


def of_rows(opinions: Opinions, rows: NDArray[Any]) -> Opinions:
    return {name: column[rows] for name, column in opinions.items()}


@dataclass(frozen=True, slots=True)
class Fusion:
    weights: dict[str, float]
    bias: float

    @classmethod
    def fit(
        cls, opinions: Opinions, is_spam: Flags, row_weights: Floats, *, prior: Mapping[str, float], pull: float
    ) -> Self:
        """A signal with a prior but no opinions keeps its prior."""
        table, centre = bounded(np.column_stack(list(opinions.values()))), [prior[name] for name in opinions]
        fitted = Logistic.fit(table, is_spam, row_weights, prior=centre, pull=pull, bias_pull=1.0)
        return cls({**prior, **dict(zip(opinions, fitted.weights.tolist(), strict=True))}, fitted.bias)

    def log_odds(self, opinions: Opinions) -> Floats:
        weights = np.array([self.weights.get(name, 0.0) for name in opinions])
        return np.asarray(weights.dot(bounded(np.array(list(opinions.values())))) + self.bias)

"""Logistic regression drawn towards a prior, which calibrates detectors and fuses them into a verdict.

scikit-learn can only draw weights towards zero and cannot bound them. Here a site with few labels stays near the
starter's opinion, and no detector can come to count backwards.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chaffwall.classifiers.probability import Flags, Floats, sigmoid


@dataclass(frozen=True, slots=True)
class Logistic:
    weights: Floats
    bias: float

    @classmethod
    def fit(
        cls,
        columns: NDArray[Any],
        is_spam: Flags,
        row_weights: Floats,
        *,
        prior: ArrayLike = 0.0,
        pull: ArrayLike = 1.0,
        bias_pull: float = 0.1,
        signs: ArrayLike = 1,
    ) -> Self:
        """`pull` is the prior's precision. A weight keeps the sign given for it; 0 leaves it free."""
        from scipy.optimize import Bounds, minimize

        width = columns.shape[1]
        table = np.column_stack([columns, np.ones(len(columns))])
        centre = np.append(np.broadcast_to(prior, width), 0.0)
        precision = np.append(np.broadcast_to(pull, width), bias_pull)
        sign = np.append(np.broadcast_to(signs, width), 0)
        spread = np.sqrt(row_weights @ table**2 / 8 + precision)  # evens out the curvature, which saves most steps

        def loss(scaled: Floats) -> tuple[float, Floats]:
            weights = scaled / spread
            log_odds, drift = table @ weights, weights - centre
            value = row_weights @ (np.logaddexp(0, log_odds) - is_spam * log_odds) + precision @ drift**2 / 2
            return value, ((row_weights * (sigmoid(log_odds) - is_spam)) @ table + precision * drift) / spread

        bounds = Bounds(np.where(sign > 0, 0, -np.inf), np.where(sign < 0, 0, np.inf))
        best = minimize(loss, centre * spread, jac=True, method="L-BFGS-B", bounds=bounds).x / spread
        return cls(best[:-1], float(best[-1]))

    def log_odds(self, columns: NDArray[Any]) -> Floats:
        return np.asarray(columns.dot(self.weights) + self.bias)

"""A two-layer graph convolutional network (Kipf and Welling, 2017): log odds = P relu(P X W0 + b0) w1 + b1."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from chaffwall.classifiers.graph.ddf.company import Company
from chaffwall.classifiers.probability import Flags, Floats

_HIDDEN = 16
_WEIGHT_DECAY = 2e-3
_STEPS = 40


@dataclass(frozen=True)
class Gcn:
    """The parameters are one flat vector: W0, b0, w1, b1."""

    company: Company
    inputs: NDArray[Any]  # P X, which no parameter changes

    def initial(self, random: np.random.Generator) -> Floats:
        size: int = (self.inputs.shape[1] + 2) * _HIDDEN + 1
        return random.normal(0, 0.1, size)

    def voices(self, parameters: Floats) -> NDArray[Any]:
        """What each account tells its neighbours in the second layer."""
        hidden, second = self._first_layer(parameters)
        return np.asarray(hidden @ second)

    def log_odds(self, parameters: Floats) -> Floats:
        return np.asarray(self.company.propagate(self.voices(parameters)) + parameters[-1], np.float64)

    def loss(self, parameters: Floats, is_fraud: Flags, weight: Floats) -> tuple[float, Floats]:
        """Weighted cross-entropy with weight decay, and its gradient."""
        hidden, second = self._first_layer(parameters)
        log_odds = self.company.propagate(hidden @ second) + parameters[-1]
        loss = weight @ (np.logaddexp(0, log_odds) - is_fraud * log_odds)
        error = weight * (expit(log_odds) - is_fraud)
        heard = self.company.propagate(error.astype(hidden.dtype))
        active = (hidden > 0) * heard[:, None]
        gradient = np.r_[(self.inputs.T @ active * second).ravel(), active.sum(0) * second, heard @ hidden, error.sum()]
        decayed = np.r_[parameters[:-1], 0]
        return float(loss + _WEIGHT_DECAY / 2 * decayed @ decayed), gradient + _WEIGHT_DECAY * decayed

    def fit(self, start: Floats, is_fraud: Flags, weight: Floats) -> Floats:
        options = {"maxiter": _STEPS, "maxfun": 2 * _STEPS}
        return np.asarray(minimize(self.loss, start, (is_fraud, weight), "L-BFGS-B", jac=True, options=options).x)

    def _first_layer(self, parameters: Floats) -> tuple[NDArray[Any], NDArray[Any]]:
        rows = parameters[:-1].reshape(-1, _HIDDEN).astype(self.inputs.dtype)
        hidden = self.inputs @ rows[:-2]
        hidden += rows[-2]
        return np.maximum(hidden, 0, out=hidden), rows[-1]

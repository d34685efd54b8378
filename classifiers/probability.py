"""Probabilities, log odds and their uncertainty."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]


def sigmoid(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def logit(probability: Floats, *, nearest: float = 0.005) -> Floats:
    """NaN, a detector's abstention, becomes zero."""
    clipped = probability.clip(nearest, 1 - nearest)
    return np.where(np.isnan(probability), 0.0, np.log(clipped / (1 - clipped)))


def likely_range(count: float, out_of: float, *, errors: float = 1.96) -> tuple[float, float]:
    """Wilson's interval for a share, that many standard errors wide. It stays honest for small counts and none."""
    centre = (count + errors**2 / 2) / (out_of + errors**2)
    half = errors * math.sqrt(count * (out_of - count) / out_of + errors**2 / 4) / (out_of + errors**2)
    return max(centre - half, 0.0), min(centre + half, 1.0)

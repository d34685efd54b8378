"""Nash-Detect (Dou, Ma, Yu and Xie, KDD 2020)."""

from collections.abc import Mapping

import numpy as np

from classifiers.graph.review_graph import Floats

DEFAULT_WEIGHTS = {
    "prior": 0.1,
    "gang": 0.05,
    "speagle": 0.05,
    "fbox": 0.0,
    "fraudar": 0.05,
    "burst": 0.45,
    "meetings": 0.3,
}


class Unplayable(ValueError):
    """The graph cannot hold a game; the message says why."""


def nash_score(scores: Mapping[str, Floats | None], weights: Mapping[str, float]) -> Floats | None:
    """The weighted mean of the detectors that ran, or `None` if none of them has any weight."""
    used = [(weight, score) for name, weight in weights.items() if weight and (score := scores.get(name)) is not None]
    if not used:
        return None
    return np.asarray(sum(weight * score for weight, score in used) / sum(weight for weight, _ in used))

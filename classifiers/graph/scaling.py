"""The scales on which the graph detectors report."""

import numpy as np
from scipy.special import kl_div, rel_entr

from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.probability import Floats

LOWEST_SCORE = 1e-7


def unit(values: Floats, *, if_constant: float) -> Floats:
    """Stretch the values over 0 to 1."""
    if not len(values) or (spread := np.ptp(values)) < 1e-12:
        return np.full(len(values), if_constant)
    return np.asarray((values - values.min()) / spread)


def relative_score(values: Floats) -> Floats:
    """The paper's scale: the most suspicious review of any graph is near 1, however clean the graph."""
    scores = unit(values, if_constant=0)
    scores[scores == 0] = LOWEST_SCORE
    scores[scores == 1] = 1 - LOWEST_SCORE
    return scores


def absolute_score(evidence: Floats, *, half_at: float) -> Floats:
    """A scale that means the same on every graph, so that a clean one scores low throughout."""
    return evidence / (evidence + half_at)


def poisson_surprise(count: Indices, expected: Floats) -> Floats:
    """How unlikely a count is, in nats: the Chernoff bound on its upper tail, or 0 if it is no more than expected."""
    return np.where(count > expected, kl_div(count, expected), 0)


def binomial_surprise(count: Indices, trials: Indices, chance: Floats) -> Floats:
    expected = trials * chance
    return np.where(count > expected, rel_entr(count, expected) + rel_entr(trials - count, trials - expected), 0)

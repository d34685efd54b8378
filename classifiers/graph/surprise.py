"""How unlikely a count is, in nats: the Chernoff bound on its upper tail, or 0 if it is no more than expected."""

import numpy as np
from scipy.special import kl_div, rel_entr

from chaffwall.classifiers.graph.review_graph import Floats, Indices


def poisson_surprise(count: Indices, expected: Floats) -> Floats:
    return np.where(count > expected, kl_div(count, expected), 0)


def binomial_surprise(count: Indices, trials: Indices, chance: Floats) -> Floats:
    expected = trials * chance
    return np.where(count > expected, rel_entr(count, expected) + rel_entr(trials - count, trials - expected), 0)

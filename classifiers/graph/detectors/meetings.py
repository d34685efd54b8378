"""Meetings: accounts that keep meeting on the same quiet products, however slowly they post.

Two quiet products seldom share more than one reviewer by chance. Each pair that does lends its surprise to the
shared accounts' reviews of both. Neither ratings nor dates are needed.
"""

import numpy as np

from chaffwall.classifiers.graph.grouping import Indices, group_mean, ranges
from chaffwall.classifiers.graph.priors import Priors
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scaling import absolute_score, poisson_surprise
from chaffwall.classifiers.probability import Floats

QUIET_REVIEWERS = 100
MOST_PARTNERS = 32  # a review is paired with this many of its account's others, which keeps the work linear
REVIEWS_AT_ONCE = 50_000
HALF_SCORE_SURPRISE = 2.0


def score(graph: ReviewGraph, priors: Priors) -> Floats | None:
    matrix = graph.adjacency
    reviewers = np.bincount(matrix.indices, minlength=graph.n_products)
    quiet = reviewers <= QUIET_REVIEWERS
    if np.count_nonzero(quiet) < 2:
        return None
    activity = np.diff(matrix.indptr).astype(np.intp)
    on_quiet = quiet[matrix.indices]
    account = np.repeat(np.arange(graph.n_accounts), activity)[on_quiet]
    product = matrix.indices[on_quiet].astype(np.intp)
    # With reviews dealt out at random, two products share this many accounts per pair of their reviewers.
    chance = float((activity * (activity - 1)).sum() / matrix.nnz**2)
    own = _surprise(account, product, reviewers, chance)
    # An account new to the group has met nobody yet, so the company that a review keeps counts too.
    evidence = (own + group_mean(product, own, graph.n_products)[product]) / 2

    asked = quiet[graph.product]
    pairs = graph.account[asked].astype(np.intp) << 32 | graph.product[asked]
    surprise = np.zeros(len(graph))
    surprise[asked] = evidence[np.unique(pairs, return_inverse=True)[1]]
    return absolute_score(surprise, half_at=HALF_SCORE_SURPRISE)


def _surprise(account: Indices, product: Indices, reviewers: Indices, chance: float) -> Floats:
    """The evidence on each edge. Edges come sorted by account, then product."""
    partners = np.minimum(np.bincount(account).cumsum()[account] - np.arange(len(account)) - 1, MOST_PARTNERS)
    by_product = np.argsort(product, kind="stable")
    cuts = product[by_product].searchsorted(product[by_product[REVIEWS_AT_ONCE::REVIEWS_AT_ONCE]])
    total = np.zeros(len(account))
    for edges in np.split(by_product, cuts):
        right, edge = ranges(edges + 1, edges + 1 + partners[edges])
        left = edges[edge]
        _, pair, shared = np.unique(product[left] << 32 | product[right], return_inverse=True, return_counts=True)
        met = shared[pair] > 1
        left, right, others = left[met], right[met], shared[pair[met]] - 1
        couples = reviewers[product[left]] * reviewers[product[right]]
        # Related products share a few of their many reviewers; a crew is most of both products' reviewers.
        surprise = poisson_surprise(others, chance * couples) * others / np.sqrt(couples)
        np.add.at(total, left, surprise)
        np.add.at(total, right, surprise)
    return np.asarray(total / np.sqrt(np.bincount(account)[account]))

"""SpEagle: loopy belief propagation over accounts, reviews and products (Rayana and Akoglu, KDD 2015).

Messages are log odds, and all of one kind are updated at once.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from chaffwall.classifiers.graph.priors import Priors
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scaling import relative_score
from chaffwall.classifiers.probability import Floats, logit

ACCOUNT_DISAGREEMENT = 1e-5
PRODUCT_DISAGREEMENT = 0.1
SWEEPS = 2


def score(graph: ReviewGraph, priors: Priors) -> Floats:
    return relative_score(review_beliefs(graph, priors))


def review_beliefs(graph: ReviewGraph, priors: Priors) -> Floats:
    account, product, review = (logit(prior, nearest=1e-5) for prior in (priors.account, priors.product, priors.review))

    def via(node: NDArray[np.int32], prior: Floats, disagreement: float, belief: Floats) -> Floats:
        sent = _message(belief, disagreement)
        heard = prior + np.bincount(node, sent, len(prior))
        return _message(heard[node] - sent, disagreement)

    from_account = via(graph.account, account, ACCOUNT_DISAGREEMENT, review)
    for _ in range(SWEEPS):
        from_product = via(graph.product, product, PRODUCT_DISAGREEMENT, review + from_account)
        from_account = via(graph.account, account, ACCOUNT_DISAGREEMENT, review + from_product)
    return np.asarray(expit(review + from_account + from_product))


def _message(log_odds: Floats, disagreement: float) -> Floats:
    return 2 * np.arctanh((1 - 2 * disagreement) * np.tanh(log_odds / 2))

"""SpEagle: loopy belief propagation over accounts, reviews and products (Rayana and Akoglu, KDD 2015).

Messages are log odds, and all of one kind are updated at once.
"""

import numpy as np
from scipy.special import expit

from chaffwall.classifiers.graph.priors import Priors
from chaffwall.classifiers.graph.review_graph import Floats, ReviewGraph
from chaffwall.classifiers.graph.scaling import relative_score

ACCOUNT_DISAGREEMENT = 1e-5
PRODUCT_DISAGREEMENT = 0.1
SWEEPS = 2


def score(graph: ReviewGraph, priors: Priors) -> Floats:
    return relative_score(review_beliefs(graph, priors))


def review_beliefs(graph: ReviewGraph, priors: Priors) -> Floats:
    account, product, review = _log_odds(priors.account), _log_odds(priors.product), _log_odds(priors.review)

    def via_accounts(belief: Floats) -> Floats:
        sent = _message(belief, ACCOUNT_DISAGREEMENT)
        heard = account + np.bincount(graph.account, sent, graph.n_accounts)
        return _message(heard[graph.account] - sent, ACCOUNT_DISAGREEMENT)

    def via_products(belief: Floats) -> Floats:
        sent = _message(belief, PRODUCT_DISAGREEMENT)
        heard = product + np.bincount(graph.product, sent, graph.n_products)
        return _message(heard[graph.product] - sent, PRODUCT_DISAGREEMENT)

    from_account = via_accounts(review)
    for _ in range(SWEEPS):
        from_product = via_products(review + from_account)
        from_account = via_accounts(review + from_product)
    return np.asarray(expit(review + from_account + from_product))


def _log_odds(prior: Floats) -> Floats:
    prior = np.clip(prior, 1e-5, 1 - 1e-5)
    return np.log(prior / (1 - prior))


def _message(log_odds: Floats, disagreement: float) -> Floats:
    return 2 * np.arctanh((1 - 2 * disagreement) * np.tanh(log_odds / 2))

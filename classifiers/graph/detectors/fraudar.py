"""Fraudar: dense blocks of accounts and products, found one after another (Hooi and others, KDD 2016)."""

from collections.abc import Iterator

import numpy as np

from chaffwall.classifiers.graph.peeling import densest_block
from chaffwall.classifiers.graph.priors import Priors
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scaling import LOWEST_SCORE, relative_score
from chaffwall.classifiers.probability import Flags, Floats

SMALLEST_STEP = 0.01  # the search ends at a block whose density is this near the one before


def score(graph: ReviewGraph, priors: Priors) -> Floats:
    found = list(blocks(graph))
    first, last = found[0][1], found[-1][1]
    scores = np.full(graph.n_accounts, LOWEST_SCORE)
    for accounts, density in reversed(found):
        scores[accounts] = (density - last) / (first - last) if first != last else 1
    return relative_score(scores[graph.account])


def blocks(graph: ReviewGraph) -> Iterator[tuple[Flags, float]]:
    """Each block's accounts and its density. A block's edges are deleted before the next is sought."""
    matrix = graph.adjacency
    account = np.repeat(np.arange(graph.n_accounts), np.diff(matrix.indptr))
    product = matrix.indices.astype(np.intp)
    previous = np.inf
    while len(account):
        edge_weight = 1 / np.log(np.bincount(product, minlength=graph.n_products) + 5)
        accounts, products, density = densest_block(account, product, edge_weight, graph.n_accounts)
        if abs(density - previous) < SMALLEST_STEP:
            return
        yield accounts, density
        outside = ~(accounts[account] & products[product])
        account, product, previous = account[outside], product[outside], density

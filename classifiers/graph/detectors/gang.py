"""GANG: linearised belief propagation (Wang, Gong and Fu, ICDM 2017).

The published edge weight diverges once a product has about 3,900 reviews, so it is lowered as far as the graph
needs, and the fixed point is found by conjugate gradients.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from chaffwall.classifiers.graph.priors import Priors
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scaling import relative_score
from chaffwall.classifiers.graph.spectrum import gram_operator, leading_directions
from chaffwall.classifiers.probability import Floats

EDGE_WEIGHT = 0.016
HIGHEST_GAIN = 0.98  # the weight times the largest singular value; propagation diverges at 1


def score(graph: ReviewGraph, priors: Priors) -> Floats:
    return relative_score((account_beliefs(graph, priors)[graph.account] + priors.review) / 2)


def account_beliefs(graph: ReviewGraph, priors: Priors) -> Floats:
    matrix = graph.adjacency
    weight = edge_weight(matrix)
    gram = gram_operator(matrix)
    system = LinearOperator(gram.shape, matvec=lambda x: x - weight**2 * gram.matvec(x), dtype=np.float64)
    product_beliefs, _ = cg(system, priors.product - 0.5 + weight * (matrix.T @ (priors.account - 0.5)), rtol=1e-10)
    return np.asarray(priors.account - 0.5 + weight * (matrix @ product_beliefs))


def edge_weight(matrix: csr_array) -> float:
    # No eigenvalue exceeds the largest row sum, which spares most graphs the decomposition.
    squared_norm = gram_operator(matrix).matvec(np.ones(matrix.shape[1])).max()
    if EDGE_WEIGHT * np.sqrt(squared_norm) > HIGHEST_GAIN:
        squared_norm = max(leading_directions(matrix, 1)[0], default=squared_norm)
    return min(EDGE_WEIGHT, HIGHEST_GAIN / float(np.sqrt(squared_norm)))

"""fBox: accounts that the graph's main patterns explain badly for their size (Shah and others, ICDM 2014)."""

import numpy as np
from scipy.sparse import csr_array

from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.priors import Priors
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scaling import relative_score
from chaffwall.classifiers.graph.spectrum import leading_directions
from chaffwall.classifiers.probability import Floats

RANK = 50  # how many main patterns there are
FLAGGED_SHARE = 0.2  # of the accounts with one number of products
ROUNDING_MARGIN = 1e-9
ROWS_AT_ONCE = 8192


def score(graph: ReviewGraph, priors: Priors) -> Floats | None:
    rank = min(RANK, graph.n_accounts - 1, graph.n_products - 1)
    if rank < 1 or (lengths := reconstructed_degrees(graph.adjacency, rank)) is None:
        return None
    flagged = lengths < _percentile_among_peers(lengths, np.diff(graph.adjacency.indptr)) - ROUNDING_MARGIN
    return relative_score(np.where(flagged[graph.account], priors.review, 0))


def reconstructed_degrees(matrix: csr_array, rank: int) -> Floats | None:
    """The length of each account's row within the leading singular directions."""
    wide = matrix.shape[0] < matrix.shape[1]
    values, vectors = leading_directions(matrix.T.tocsr() if wide else matrix, rank)
    if not len(values):
        return None
    if wide:
        return np.asarray(np.sqrt(vectors**2 @ np.maximum(values, 0)))
    vectors = np.ascontiguousarray(vectors)
    blocks = (matrix[start : start + ROWS_AT_ONCE] @ vectors for start in range(0, matrix.shape[0], ROWS_AT_ONCE))
    return np.concatenate([np.linalg.norm(block, axis=1) for block in blocks])


def _percentile_among_peers(lengths: Floats, degree: Indices) -> Floats:
    order = np.argsort(degree, kind="stable")
    percentile = np.empty(len(lengths))
    for peers in np.split(order, np.flatnonzero(np.diff(degree[order])) + 1):
        percentile[peers] = np.quantile(lengths[peers], FLAGGED_SHARE)
    return percentile

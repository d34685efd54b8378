"""The leading singular values and vectors of the review matrix."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

from chaffwall.classifiers.probability import Floats

DENSE_COLUMNS = 400  # up to here a full decomposition is quicker than Lanczos iteration
MOST_RESTARTS = 25  # real graphs need a few; one with no main patterns, such as a long chain, would need thousands


def gram_operator(matrix: csr_array) -> LinearOperator:
    """The transpose times the matrix, never formed: one prolific account would make it dense."""
    transposed = matrix.T
    return LinearOperator((matrix.shape[1],) * 2, matvec=lambda x: transposed @ (matrix @ x), dtype=np.float64)


def leading_directions(matrix: csr_array, count: int) -> tuple[Floats, Floats]:
    """Squared singular values and right singular vectors. Fewer than `count` if some cannot be told apart."""
    if matrix.shape[1] <= DENSE_COLUMNS:
        values, vectors = np.linalg.eigh((matrix.T @ matrix).toarray())
        return values[-count:], vectors[:, -count:]
    try:
        values, vectors = eigsh(gram_operator(matrix), count, which="LA", tol=1e-9, maxiter=MOST_RESTARTS, rng=0)
    except ArpackNoConvergence as partial:
        values, vectors = partial.eigenvalues, partial.eigenvectors
    return values, vectors

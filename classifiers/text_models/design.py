"""Features of many submissions as a sparse matrix, for fitting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, vstack

from chaffwall.classifiers.fusion import Flags, Floats
from chaffwall.classifiers.text.features import BITS, Features


@dataclass(frozen=True, slots=True)
class Design:
    """Only features that occur have a column. Scoring a row gives what `HashedWeights.log_odds` gives."""

    matrix: csr_array
    ids: NDArray[np.intp]  # of each column
    size: int  # of the table that the ids index

    @classmethod
    def build(cls, batches: Sequence[Features], block_weights: Floats, *, size: int) -> Self:
        matrix = vstack([_rows(features, block_weights) for features in batches], format="csr")
        matrix.indices &= size - 1
        is_used = np.zeros(size, bool)
        is_used[matrix.indices] = True
        columns = (is_used.cumsum(dtype=np.int32) - 1)[matrix.indices]
        shape = matrix.shape[0], int(is_used.sum())
        return cls(csr_array((matrix.data, columns, matrix.indptr.astype(np.int32)), shape), is_used.nonzero()[0], size)

    def take(self, rows: NDArray[np.intp]) -> Self:
        return replace(self, matrix=self.matrix[rows])

    def class_counts(self, is_spam: Flags, weights: Floats) -> tuple[Floats, Floats]:
        """The weight of the spam, and of the ham, in which each feature occurs."""
        matrix = self.matrix
        occurs = csr_array((np.ones(matrix.nnz, np.float32), matrix.indices, matrix.indptr), matrix.shape).T
        spam, ham = (occurs @ (weights * members).astype(np.float32) for members in (is_spam, ~is_spam))
        return spam.astype(np.float64), ham.astype(np.float64)


def _rows(features: Features, block_weights: Floats) -> csr_array:
    blocks, size = len(block_weights), features.size
    starts = features.starts[: blocks * size + 1].astype(np.int32)
    values = (block_weights[:, None] * features.worth[:blocks]).astype(np.float32).ravel().repeat(np.diff(starts))
    stacked = csr_array((values, features.ids[: starts[-1]].astype(np.int32), starts), (blocks * size, 1 << BITS))
    return hstack([stacked[block * size : (block + 1) * size] for block in range(blocks)], format="csr")

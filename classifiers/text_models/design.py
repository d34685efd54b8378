"""Features of many submissions as sparse matrices, for fitting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, vstack

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.text.features import BITS, BLOCKS, Features, extract
from chaffwall.classifiers.text.reading import Reading, slices

_SLOTS_PER_LABEL = 200
_FEWEST_BITS = 15


@dataclass(frozen=True, slots=True)
class Design:
    """Only features that occur have a column. Scoring a row gives what `HashedWeights.log_odds` gives."""

    matrix: csr_array
    ids: NDArray[np.intp]  # of each column
    size: int  # of the table that the ids index

    def class_counts(self, is_spam: Flags, weights: Floats) -> tuple[Floats, Floats]:
        """The weight of the spam, and of the ham, in which each feature occurs."""
        matrix = self.matrix
        occurs = csr_array((np.ones(matrix.nnz, np.float32), matrix.indices, matrix.indptr), matrix.shape).T
        spam, ham = (occurs @ (weights * members).astype(np.float32) for members in (is_spam, ~is_spam))
        return spam.astype(np.float64), ham.astype(np.float64)


@dataclass(frozen=True, slots=True)
class Texts:
    """What a text detector is fitted on."""

    blocks: list[csr_array]  # the hashed features, each with its worth
    cues: NDArray[np.uint8]
    size: int  # of a table of weights for this many texts

    @classmethod
    def of(cls, items: Sequence[Item], readings: Sequence[Reading]) -> Self:
        batches = (extract(items[part], readings[part]) for part in slices(readings))
        *blocks, cues = zip(*((*_blocks(features), features.cues) for features in batches), strict=True)
        size = 1 << min(BITS, max(_FEWEST_BITS, (len(items) * _SLOTS_PER_LABEL).bit_length() - 1))
        return cls([vstack(parts, format="csr") for parts in blocks], np.concatenate(cues), size)

    def take(self, rows: NDArray[np.intp]) -> Self:
        return replace(self, blocks=[block[rows] for block in self.blocks], cues=self.cues[rows])

    def design(self, block_weights: Sequence[float]) -> Design:
        weighted = [block * np.float32(weight) for block, weight in zip(self.blocks, block_weights, strict=False)]
        matrix = hstack(weighted, format="csr")
        matrix.eliminate_zeros()
        matrix.indices &= self.size - 1
        is_used = np.zeros(self.size, bool)
        is_used[matrix.indices] = True
        columns = (is_used.cumsum(dtype=np.int32) - 1)[matrix.indices]
        used = csr_array((matrix.data, columns, matrix.indptr.astype(np.int32)), (matrix.shape[0], int(is_used.sum())))
        return Design(used, is_used.nonzero()[0], self.size)


def _blocks(features: Features) -> list[csr_array]:
    size, starts = features.size, features.starts.astype(np.int32)
    values = features.worth.astype(np.float32).ravel().repeat(np.diff(starts))
    stacked = csr_array((values, features.ids.astype(np.int32), starts), (BLOCKS * size, 1 << BITS))
    return [stacked[block * size : (block + 1) * size] for block in range(BLOCKS)]

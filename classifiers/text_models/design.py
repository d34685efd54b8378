"""Features of many submissions as sparse matrices, for fitting."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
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
    domains: NDArray[np.int64]  # a number for the first that each links to, or 0
    size: int  # of a table of weights for this many texts

    @classmethod
    def of(cls, items: Sequence[Item], readings: Sequence[Reading]) -> Self:
        batches = (extract(items[part], readings[part]) for part in slices(readings))
        *blocks, cues, domains = zip(*((*_blocks(f), f.cues, _domains(f)) for f in batches), strict=True)
        size = 1 << min(BITS, max(_FEWEST_BITS, (len(items) * _SLOTS_PER_LABEL).bit_length() - 1))
        return cls(
            [vstack(parts, format="csr") for parts in blocks], np.concatenate(cues), np.concatenate(domains), size
        )

    def take(self, rows: NDArray[np.intp]) -> Self:
        return type(self)([block[rows] for block in self.blocks], self.cues[rows], self.domains[rows], self.size)

    def joined(self, more: Self) -> Self:
        blocks = [vstack(pair, format="csr") for pair in zip(self.blocks, more.blocks, strict=True)]
        return type(self)(blocks, np.vstack([self.cues, more.cues]), np.append(self.domains, more.domains), self.size)

    def design(self, block_weights: Sequence[float]) -> Design:
        used_blocks = zip(self.blocks, block_weights, strict=False)
        matrix = hstack([block * np.float32(weight) for block, weight in used_blocks if weight], format="csr")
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


def _domains(features: Features) -> NDArray[np.int64]:
    return np.array([zlib.crc32(place.domain.encode()) for place in features.destinations])

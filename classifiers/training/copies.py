"""Which labels are copies of one another, and folds that keep them together."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from chaffwall.classifiers.probability import Flags
from chaffwall.classifiers.text.minhash import is_near_copy
from chaffwall.classifiers.text.reading import Reading

T = TypeVar("T")


def pick(values: Sequence[T], rows: NDArray[np.intp]) -> list[T]:
    return [values[row] for row in rows.tolist()]


def copy_groups(readings: Sequence[Reading]) -> NDArray[np.intp]:
    """One number for all texts that are the same or nearly so. Texts without words are not copies of each other."""
    first: dict[int, int] = {}
    pairs = [
        (row, other)
        for row, reading in enumerate(readings)
        for other in {first.setdefault(band, row) for band in reading.bands}
        if other != row and is_near_copy(reading.signature, readings[other].signature)
    ]
    wordless = (reading.fingerprint if reading.links and not reading.bands else None for reading in readings)
    return _components(pairs + _sharing(wordless), len(readings))


def joined_by(groups: NDArray[np.intp], keys: Iterable[Hashable | None]) -> NDArray[np.intp]:
    """Groups merged wherever two rows have the same key, such as an account."""
    return _components(_sharing(groups.tolist()) + _sharing(keys), len(groups))


def group_folds(groups: NDArray[np.intp], is_spam: Flags, count: int, seed: int) -> NDArray[np.intp]:
    """Each row's fold. Groups are dealt out in turn, the spam first, so that every fold gets both classes."""
    _, groups = np.unique(groups, return_inverse=True)
    spam_share = np.bincount(groups, is_spam) / np.bincount(groups)
    order = np.lexsort((np.random.default_rng(seed).random(len(spam_share)), -spam_share))
    return np.asarray(order.argsort()[groups] % count)


def _sharing(keys: Iterable[Hashable | None]) -> list[tuple[int, int]]:
    first: dict[Hashable, int] = {}
    return [(row, first.setdefault(key, row)) for row, key in enumerate(keys) if key is not None]


def _components(pairs: list[tuple[int, int]], size: int) -> NDArray[np.intp]:
    ends = np.array(pairs, np.intp).reshape(-1, 2).T
    graph = coo_array((np.ones(len(pairs), bool), (ends[0], ends[1])), (size, size))
    return np.asarray(connected_components(graph, directed=False)[1], np.intp)

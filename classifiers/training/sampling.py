"""The labels that one training uses, so that its time and memory stay bounded."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.probability import Flags

MOST_CHARACTERS = 8_000_000
_OVERHEAD = 60  # a label's cost beside its text, in characters


def working_set(items: Sequence[Item], is_spam: Flags, rows: NDArray[np.intp], seed: int) -> NDArray[np.intp]:
    """All these labels, which come oldest first, or as many as `MOST_CHARACTERS` allows.

    The rarer class may fill up to half of that. Within a class, half are the newest and half are drawn from the rest.
    """
    costs = np.array([len(items[row].content) + len(items[row].title) + _OVERHEAD for row in rows.tolist()])
    if costs.sum() <= MOST_CHARACTERS:
        return rows
    random = np.random.default_rng(seed)
    left, kept = MOST_CHARACTERS, []
    classes = sorted((np.flatnonzero(is_spam[rows] == label) for label in (True, False)), key=lambda c: costs[c].sum())
    for members, ways in zip(classes, (2, 1), strict=True):
        budget, newest_first = left // ways, members[::-1]
        recent = int(np.searchsorted(costs[newest_first].cumsum(), budget // 2))
        order = np.concatenate([newest_first[:recent], random.permutation(newest_first[recent:])])
        kept.append(order[costs[order].cumsum() <= budget])
        left -= int(costs[kept[-1]].sum())
    return np.sort(rows[np.concatenate(kept)])

"""Array operations over groups of reviews, such as each account's or each product's."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.probability import Floats

Indices: TypeAlias = NDArray[np.intp]


def group_mean(group: NDArray[np.integer], values: Floats | NDArray[np.bool_], n: int) -> Floats:
    """Each group's mean of the values that are known; NaN where it has none."""
    if not (known := ~np.isnan(values)).all():
        group, values = group[known], values[known]
    with np.errstate(invalid="ignore"):
        return np.bincount(group, values, n) / np.bincount(group, minlength=n)


def group_min(group: NDArray[np.integer], values: Floats, n: int) -> Floats:
    """Each group's least known value; NaN where it has none."""
    least = np.full(n, np.nan)
    np.fmin.at(least, group, values)
    return least


def ranges(starts: Indices, ends: Indices) -> tuple[Indices, Indices]:
    """Every index from each start up to its end, and the number of the range that it belongs to."""
    lengths = ends - starts
    owner = np.repeat(np.arange(len(starts)), lengths)
    return np.arange(len(owner)) + (ends - np.cumsum(lengths))[owner], owner

"""A linear model's weights by hashed feature, in two bytes each."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.probability import Floats
from chaffwall.classifiers.text.features import BITS, Features

_LARGEST = 2_000  # finer steps add nothing, and compress worse


@dataclass(frozen=True, slots=True)
class HashedWeights:
    BLOCKS: ClassVar[tuple[float, ...]]
    """What each of the leading blocks of features counts for."""

    steps: NDArray[np.int16]  # its length is a power of two; a small site's table is short, and ids wrap round it
    step: float
    bias: float

    @classmethod
    def pack(cls, ids: NDArray[np.intp], weights: Floats, bias: float, *, size: int) -> Self:
        step = float(np.abs(weights).max(initial=0.0)) / _LARGEST or 1.0
        steps = np.zeros(size, np.int16)
        steps[ids] = np.round(weights / step)
        return cls(steps, step, bias)

    def rescaled(self, slope: float, intercept: float) -> Self:
        return replace(self, step=self.step * slope, bias=self.bias * slope + intercept)

    def of(self, ids: NDArray[Any]) -> NDArray[np.int16]:
        size = len(self.steps)
        return self.steps.take(ids if size >> BITS else ids & (size - 1))

    def pulls(self, ids: NDArray[Any]) -> Floats:
        return np.multiply(self.of(ids), self.step, dtype=np.float64)

    def log_odds(self, features: Features) -> Floats:
        first, last = next(block for block, weight in enumerate(self.BLOCKS) if weight), len(self.BLOCKS)
        starts = features.starts[first * features.size : last * features.size + 1]
        sums = np.add.reduceat(self.of(features.ids[starts[0] : starts[-1]]), starts[:-1] - starts[0], dtype=np.int32)
        scaled = sums.reshape(last - first, -1) * features.worth[first:last]
        return np.asarray(np.dot(self.BLOCKS[first:], scaled) * self.step + self.bias)

    def has_evidence(self, features: Features) -> list[bool]:
        return [True] * features.size

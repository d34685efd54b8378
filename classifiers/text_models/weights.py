"""A linear model's weights by hashed feature, in two bytes each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.probability import Floats
from chaffwall.classifiers.text.features import BITS, BLOCKS, Features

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
        return np.asarray(self.steps[_wrapped(ids, len(self.steps))])

    def pulls(self, ids: NDArray[Any]) -> Floats:
        return np.multiply(self.of(ids), self.step, dtype=np.float64)

    def log_odds(self, features: Features) -> Floats:
        return np.asarray(SideBySide.of([self]).log_odds(features)[0])

    def has_evidence(self, features: Features) -> list[bool]:
        return [True] * features.size


@dataclass(frozen=True, slots=True)
class SideBySide:
    """Several models' weights as the columns of one table, so that one read of memory serves them all."""

    steps: NDArray[np.int16]
    scales: Floats  # by block and model
    biases: Floats

    @classmethod
    def of(cls, models: Sequence[HashedWeights]) -> Self:
        steps = models[0].steps[:, None]
        if len(models) > 1:
            width = 1 << (len(models) - 1).bit_length()  # NumPy copies rows of such sizes fastest
            steps = np.zeros((max(len(model.steps) for model in models), width), np.int16)
            for column, model in enumerate(models):
                steps[:, column] = np.resize(model.steps, len(steps))
        scales, biases = np.zeros((BLOCKS, steps.shape[1])), np.zeros((steps.shape[1], 1))
        for column, model in enumerate(models):
            scales[: len(model.BLOCKS), column], biases[column] = np.multiply(model.BLOCKS, model.step), model.bias
        return cls(steps, scales, biases)

    def log_odds(self, features: Features) -> Floats:
        """A row for each model."""
        weights = self.steps.take(_wrapped(features.ids, len(self.steps)), axis=0)
        sums = np.add.reduceat(weights, features.starts[:-1], dtype=np.int32).reshape(BLOCKS, features.size, -1)
        return np.asarray(np.einsum("bsm,bs,bm->ms", sums, features.worth, self.scales) + self.biases)


def _wrapped(ids: NDArray[Any], size: int) -> NDArray[Any]:
    return ids if size >> BITS else ids & (size - 1)

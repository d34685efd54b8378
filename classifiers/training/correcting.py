"""Fit a site's correction: logistic regression on the texts' features, with the starter's log odds as a fixed offset.

Labels are mostly the filter's own mistakes, and a model of them alone would learn to contradict it everywhere. Two
kinds of row hold the correction at zero wherever no label says otherwise: what the site left as it was, and a fixed
set of examples of all kinds. Neither can teach anything by itself.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array

from chaffwall.classifiers.examples import written_examples
from chaffwall.classifiers.learned import Correction
from chaffwall.classifiers.probability import Flags, Floats, sigmoid
from chaffwall.classifiers.text.reading import read
from chaffwall.classifiers.text_models.design import Design, Texts
from chaffwall.classifiers.training.experience import FOLDS, Experience

# Chosen by replaying sites that the starter had not seen.
_PENALTY = 0.3
_EXAMPLE_WEIGHT = 0.2
_EVERY_NTH_EXAMPLE = 6
_TABLE = 1 << 18
_STEPS = 60


@dataclass(frozen=True, slots=True)
class Correcting:
    design: Design  # the site's rows, then the examples
    offsets: Floats
    targets: Floats

    @classmethod
    def of(cls, seen: Experience) -> Self:
        examples = _examples()
        blank = np.zeros(len(examples.domains))
        design = replace(seen.texts.joined(examples), size=max(_TABLE, seen.texts.size)).design(Correction.BLOCKS)
        offsets = np.append(seen.base, blank)
        targets = np.where(np.append(seen.is_labelled, blank), np.append(seen.is_spam, blank), sigmoid(offsets))
        return cls(design, offsets, targets)

    def fit(self, weights: Floats) -> Correction:
        return Correction.pack(self.design.ids, self._solve(weights), 0.0, size=self.design.size)

    def held_out(self, weights: Floats, folds: NDArray[np.intp]) -> Floats:
        """What a correction that had not seen it adds to each of the site's rows."""
        added = np.zeros(len(weights))
        for fold in range(FOLDS):
            added[folds == fold] = self.added_without(folds == fold, weights)
        return added

    def added_without(self, rows: Flags, weights: Floats) -> Floats:
        """What a correction that is fitted on the other rows adds to these."""
        return np.asarray(self.design.matrix[np.flatnonzero(rows)] @ self._solve(weights * ~rows))

    def _solve(self, site_weights: Floats) -> Floats:
        weights = np.pad(site_weights, (0, len(self.offsets) - len(site_weights)), constant_values=_EXAMPLE_WEIGHT)
        rows = np.flatnonzero(weights)
        return _logistic(self.design.matrix[rows], self.offsets[rows], self.targets[rows], weights[rows])


def _logistic(matrix: csr_array, offsets: Floats, targets: Floats, weights: Floats) -> Floats:
    def loss(coefficients: Floats) -> tuple[float, Floats]:
        log_odds = offsets + matrix @ coefficients.astype(np.float32)
        value = weights @ (np.logaddexp(0, log_odds) - targets * log_odds) + _PENALTY * coefficients @ coefficients / 2
        return value, (weights * (sigmoid(log_odds) - targets)).astype(np.float32) @ matrix + _PENALTY * coefficients

    options = {"maxiter": _STEPS, "maxcor": 5, "ftol": 1e-4}
    return np.asarray(minimize(loss, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B", options=options).x)


@cache
def _examples() -> Texts:
    items = [example.item for example in written_examples("examples") if example.item.content][::_EVERY_NTH_EXAMPLE]
    return Texts.of(items, read(items))

"""A linear support vector machine on hashed word and character n-grams.

Each feature is first scaled by how unevenly it falls between the classes (after Wang and Manning, 2012).
"""

from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.text_models.weights import HashedWeights

if TYPE_CHECKING:
    from chaffwall.classifiers.text_models.design import Design, Texts

_COST = 1.2
_EVEN_SCALE = 2.0


class Ngrams(HashedWeights):
    BLOCKS = (0.38, 0.2, 0.12, 0.09, 0.46)
    USUAL_SLOPE: ClassVar[float] = 3.0
    USUAL_WEIGHT: ClassVar[float] = 0.7

    @classmethod
    def fit(cls, texts: "Texts", is_spam: Flags, weights: Floats, *, seed: int) -> list[Self]:
        return [cls.pack(*fit_machine(texts.design(cls.BLOCKS), is_spam, weights, _COST, seed), size=texts.size)]


def fit_machine(
    design: "Design", is_spam: Flags, weights: Floats, cost: float, seed: int
) -> tuple[NDArray[np.intp], Floats, float]:
    """The features' ids, their weights, and the bias."""
    from sklearn.svm import LinearSVC

    spam, ham = (counts + 1 for counts in design.class_counts(is_spam, weights))
    scale = np.abs(np.log(spam / spam.sum() * ham.sum() / ham)) + _EVEN_SCALE
    scale /= np.sqrt(np.average(scale**2, weights=spam + ham - 2 + 1e-9))
    matrix = design.matrix.astype(np.float64)
    matrix.data *= scale[matrix.indices]
    machine = LinearSVC(C=cost, tol=0.1, dual=True, random_state=seed).fit(matrix, is_spam, sample_weight=weights)
    return design.ids, machine.coef_[0] * scale, float(machine.intercept_[0])

"""Boosted Naive Bayes, the `bayes` signal.

Cheng and Steinlauf's slides found that boosting made Naive Bayes worse, and so does textbook AdaBoost here. So each
round casts a real-valued vote, its step is shrunk, and the rounds are counted on held-out submissions. Every round is
linear in the tokens, so their sum is served as one table.
"""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from chaffwall.classifiers.probability import Flags, Floats, sigmoid
from chaffwall.classifiers.text_models.weights import HashedWeights

if TYPE_CHECKING:
    from chaffwall.classifiers.text_models.design import Design, Texts

ROUNDS = (1, 2, 4, 8, 16, 32)  # the counts that are tried; one round is plain Naive Bayes
_SMOOTHING = 0.5
_SHRINKAGE = 0.3


class BoostedBayes(HashedWeights):
    BLOCKS = (0.6, 0.25, 0.25)
    USUAL_SLOPE: ClassVar[float] = 1.0
    USUAL_WEIGHT: ClassVar[float] = 0.1

    @classmethod
    def fit(cls, texts: "Texts", is_spam: Flags, weights: Floats, *, seed: int) -> list[Self]:
        """The model after each count of rounds in `ROUNDS`."""
        design = texts.design(cls.BLOCKS)
        rounds = enumerate(islice(_rounds(design, is_spam, weights), ROUNDS[-1]), 1)
        return [cls.pack(design.ids, *model, size=design.size) for done, model in rounds if done in ROUNDS]


def naive_bayes(design: "Design", is_spam: Flags, weights: Floats) -> Floats:
    """Each token's log likelihood ratio, counting it once a submission."""
    spam, ham = design.class_counts(is_spam, weights)
    spam_total, ham_total = spam.sum() + 1e-9, ham.sum() + 1e-9
    # Smoothing in proportion to each class's size leaves an unseen token neutral, however uneven the classes are.
    floor = 2 * _SMOOTHING / (spam_total + ham_total)
    return np.asarray(np.log((spam / spam_total + floor) / (ham / ham_total + floor)))


def _rounds(design: "Design", is_spam: Flags, weights: Floats) -> Iterator[tuple[Floats, float]]:
    total, bias = np.zeros(len(design.ids)), 0.0
    scores, emphasis = np.zeros(len(is_spam)), weights
    sign = np.where(is_spam, 1.0, -1.0)
    while True:
        ratios = naive_bayes(design, is_spam, emphasis)
        votes = design.matrix @ ratios.astype(np.float32)
        middle = sum(np.average(votes[members], weights=emphasis[members]) for members in (is_spam, ~is_spam)) / 2
        votes = votes - middle
        step = _SHRINKAGE * max(0.0, emphasis @ (sign * votes)) / (emphasis @ votes**2 + 1e-9) * 2
        total, bias, scores = total + step * ratios, bias - step * float(middle), scores + step * votes
        yield total, bias
        # Logistic weights are bounded, so a wrong label cannot take over as it does under AdaBoost's.
        emphasis = weights * (sigmoid(-sign * scores) + 1e-6)
        emphasis = emphasis * weights.sum() / emphasis.sum()

"""How well scores agree with labels. Spam is the positive class, and a score of one half or more says spam."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from chaffwall.classifiers.ratings import star_of


@dataclass(frozen=True, slots=True)
class Metrics:
    accuracy: float
    precision: float
    recall: float
    f1: float
    auc: float | None  # undefined with one class
    false_alarms: int
    missed: int
    judged: int

    @classmethod
    def of(cls, scores: NDArray[np.float64], is_spam: NDArray[np.bool_]) -> Self:
        """Over the rows that have a score: NaN is an abstention."""
        judged = ~np.isnan(scores)
        scores, is_spam = scores[judged], is_spam[judged]
        flagged = scores >= 0.5
        precision, recall, f1, _ = precision_recall_fscore_support(is_spam, flagged, average="binary", zero_division=0)
        return cls(
            accuracy=float((flagged == is_spam).mean()),
            precision=float(precision),
            recall=float(recall),
            f1=float(f1),
            auc=float(roc_auc_score(is_spam, scores)) if 0 < is_spam.mean() < 1 else None,
            false_alarms=int((flagged & ~is_spam).sum()),
            missed=int((~flagged & is_spam).sum()),
            judged=len(scores),
        )

    @classmethod
    def of_majority(cls, is_spam: NDArray[np.bool_]) -> Self:
        """What always naming the larger class scores."""
        return cls.of(np.full(len(is_spam), float(is_spam.mean() > 0.5)), is_spam)


@dataclass(frozen=True, slots=True)
class StarRates:
    stars: int
    ham: int
    spam: int
    ham_flagged: float | None
    spam_flagged: float | None


def rates_by_star(
    ratings: Sequence[float | None], scores: NDArray[np.float64], is_spam: NDArray[np.bool_]
) -> list[StarRates]:
    """A row for each of the five ratings, or none if nothing is rated."""
    stars = np.array([star_of(rating) for rating in ratings])
    if not stars.any():
        return []
    rates = []
    for star in range(1, 6):
        ham, spam = (scores[(stars == star) & (is_spam == kind)] >= 0.5 for kind in (False, True))
        ham_flagged, spam_flagged = (float(flags.mean()) if len(flags) else None for flags in (ham, spam))
        rates.append(StarRates(star, len(ham), len(spam), ham_flagged, spam_flagged))
    return rates

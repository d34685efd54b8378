"""Screen account labels before training."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from classifiers.accounts.model import MIN_LABELS, has_evidence
from classifiers.accounts.profiles import ProfileColumns
from classifiers.item import Profile
from classifiers.label_noise import suspect_labels


def suspect_accounts(
    profiles: Sequence[Profile | None], is_spam: NDArray[np.bool_], *, seed: int = 0
) -> NDArray[np.bool_]:
    """The accounts whose labels seem to have been flipped."""
    from sklearn.ensemble import ExtraTreesClassifier

    table = ProfileColumns.fit(profiles).encode(profiles)
    known = has_evidence(table)
    scores = np.full(len(profiles), np.nan)
    if known.sum() >= MIN_LABELS and 0 < is_spam[known].mean() < 1:
        forest = ExtraTreesClassifier(100, min_samples_leaf=8, bootstrap=True, oob_score=True, random_state=seed)
        scores[known] = forest.fit(table[known], is_spam[known]).oob_decision_function_[:, 1]
    return suspect_labels(scores, is_spam)

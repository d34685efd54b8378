"""Screen account labels before every training."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.accounts.model import has_evidence
from chaffwall.classifiers.accounts.profiles import ProfileColumns
from chaffwall.classifiers.item import Profile
from chaffwall.classifiers.training.label_noise import MIN_PER_CLASS, suspect_labels

_MAX_TREE_ROWS = 20_000


def suspect_accounts(
    profiles: Sequence[Profile | None], is_spam: NDArray[np.bool_], *, seed: int = 0
) -> NDArray[np.bool_]:
    """The accounts whose labels seem to have been flipped.

    The scores come from randomised trees with large leaves, each account's from the trees that did not draw it. Such
    trees average wrong labels away, where AdaBoost would dwell on them.
    """
    from sklearn.ensemble import ExtraTreesClassifier

    table = ProfileColumns.fit(profiles).encode(profiles)
    known = has_evidence(table)
    scores = np.full(len(profiles), np.nan)
    if np.bincount(is_spam[known], minlength=2).min() >= MIN_PER_CLASS:
        drawn = min(int(known.sum()), _MAX_TREE_ROWS)
        forest = ExtraTreesClassifier(
            100, min_samples_leaf=8, bootstrap=True, max_samples=drawn, oob_score=True, random_state=seed
        )
        scores[known] = forest.fit(table[known], is_spam[known]).oob_decision_function_[:, 1]
    return suspect_labels(scores, is_spam)

"""The ensemble paper's table: each member, their vote and boosted baselines, under each selector.

scikit-learn's boosters stand in for the paper's: histogram boosting for XGBoost, and gradient boosting with squared and
exponential loss for "GBM Gaussian" and "GBM AdaBoost".
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor, HistGradientBoostingClassifier

from chaffwall.classifiers.accounts.profiles import ProfileColumns
from chaffwall.classifiers.evaluation.metrics import Metrics
from chaffwall.classifiers.evaluation.splits import CannotEvaluate, Fold
from chaffwall.classifiers.item import Item, Progress, no_progress
from chaffwall.classifiers.reviews.ensemble import feature_table, labels_needed
from chaffwall.classifiers.reviews.members import MEMBERS, Members, majority
from chaffwall.classifiers.reviews.product_record import ProductRecord
from chaffwall.classifiers.reviews.selection import SELECTORS, Selection
from chaffwall.classifiers.spreading import spread
from chaffwall.classifiers.text.reading import read
from chaffwall.classifiers.training.copies import pick

MODELS = (*MEMBERS, "vote", "histogram-boosting", "gbm-gaussian", "gbm-adaboost")


def compare_ensemble(
    reviews: Sequence[Item],
    is_spam: NDArray[np.bool_],
    folds: list[Fold],
    *,
    seed: int,
    progress: Progress = no_progress,
) -> dict[str, dict[str, Metrics]]:
    """Results by selector and model. Profile columns, scaling and selection are all fitted inside each fold."""
    if needed := max(labels_needed(int(is_spam[f.train].sum()), int((~is_spam[f.train]).sum())) for f in folds):
        raise CannotEvaluate(f"Too few labelled reviews: the ensemble needs {needed} more in a training fold.")
    steps = [partial(_score_fold, reviews, is_spam, fold, seed) for fold in folds]
    scores = np.concatenate(spread(steps, "Comparing review models", progress), axis=2)
    truth = is_spam[np.concatenate([fold.test for fold in folds])]
    return {
        selector: {model: Metrics.of(row, truth) for model, row in zip(MODELS, rows, strict=True)}
        for selector, rows in zip(SELECTORS, scores, strict=True)
    }


def _score_fold(reviews: Sequence[Item], is_spam: NDArray[np.bool_], fold: Fold, seed: int) -> NDArray[np.float64]:
    table = feature_table(reviews, read(reviews), ProfileColumns.fit([reviews[row].profile for row in fold.train]))
    labels = is_spam[fold.train]
    products, held_out = ProductRecord.fit_held_out(pick(reviews, fold.train), labels, seed)
    table = np.column_stack([table, products.of(reviews)])
    table[fold.train, -1] = held_out
    settings = {"subsample": 0.5, "max_features": 0.3, "random_state": seed}
    scores = []
    for selector in SELECTORS:
        selection = Selection.fit(table[fold.train], labels, selector)
        train, test = selection.apply(table[fold.train]), selection.apply(table[fold.test])
        votes = Members.fit(train, labels, seed=seed).votes(test)
        histogram = HistGradientBoostingClassifier(max_depth=4, early_stopping=False, random_state=seed)
        boosted = [
            histogram.fit(train, labels).predict_proba(test)[:, 1],
            GradientBoostingRegressor(**settings).fit(train, labels.astype(float)).predict(test),
            GradientBoostingClassifier(loss="exponential", **settings).fit(train, labels).predict_proba(test)[:, 1],
        ]
        scores.append([*votes, majority(votes), *boosted])
    return np.array(scores)

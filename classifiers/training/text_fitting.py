"""Fit the text detectors, and score every label with detectors that have not seen it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from chaffwall.classifiers.fusion import Opinions
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.logistic import Logistic
from chaffwall.classifiers.probability import Flags, Floats, sigmoid
from chaffwall.classifiers.text.features import extract
from chaffwall.classifiers.text.reading import Reading, slices
from chaffwall.classifiers.text_models.design import Texts
from chaffwall.classifiers.text_models.detector import TextDetector
from chaffwall.classifiers.text_models.registry import TEXT_DETECTORS, TextDetectors
from chaffwall.classifiers.training.copies import pick

_Variants = dict[str, Sequence[TextDetector]]


@dataclass(frozen=True, slots=True)
class FittedText:
    detectors: TextDetectors
    held_out: Opinions
    trials: list[TextDetectors]  # each fitted without one fold, in the folds' order


def fit_text(
    texts: Texts,
    items: Sequence[Item],
    readings: Sequence[Reading],
    is_spam: Flags,
    weights: Floats,
    folds: NDArray[np.intp],
    *,
    seed: int,
) -> FittedText:
    """Every fold must leave both classes to train on. Rows without weight are only scored."""
    tests = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    weighted = np.flatnonzero(weights)
    trains = [np.setdiff1d(weighted, test) for test in tests] + [weighted]
    *trials, final = Parallel()(delayed(_fit)(texts, is_spam, weights, rows, seed) for rows in trains)
    tested = [(pick(items, test), pick(readings, test)) for test in tests]
    order = np.concatenate(tests).argsort()

    scores = [_scores(trial, *some) for trial, some in zip(trials, tested, strict=True)]
    fitted: list[TextDetectors] = [{} for _ in trains]
    held_out = {}
    for name, kind in TEXT_DETECTORS.items():
        variants = np.hstack([found[name] for found in scores])[:, order]
        best = _best(variants, is_spam, weights)
        line = Logistic.fit(variants[best, :, None], is_spam, weights, prior=kind.USUAL_SLOPE, pull=0.3)
        held_out[name] = line.log_odds(variants[best, :, None])
        for detectors, trial in zip(fitted, [*trials, final], strict=True):
            detectors[name] = trial[name][best].rescaled(line.weights.item(), line.bias)
    return FittedText(fitted[-1], held_out, fitted[:-1])


def _fit(texts: Texts, is_spam: Flags, weights: Floats, rows: NDArray[np.intp], seed: int) -> _Variants:
    texts = texts.take(rows)
    return {name: kind.fit(texts, is_spam[rows], weights[rows], seed=seed) for name, kind in TEXT_DETECTORS.items()}


def _scores(variants: _Variants, items: Sequence[Item], readings: Sequence[Reading]) -> dict[str, Floats]:
    """A row for each variant."""
    scores = {name: np.empty((len(some), len(items))) for name, some in variants.items()}
    for part in slices(readings):
        features = extract(items[part], readings[part])
        for name, some in variants.items():
            scores[name][:, part] = [variant.log_odds(features) for variant in some]
    return scores


def _best(scores: Floats, is_spam: Flags, weights: Floats) -> int:
    """The variant with the least loss once it is calibrated."""
    lines = (Logistic.fit(row, is_spam, weights, pull=0.01).log_odds(row) for row in scores[:, :, None])
    return int(np.argmin([weights @ (sigmoid(log_odds) - is_spam) ** 2 for log_odds in lines]))

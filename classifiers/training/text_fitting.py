"""Fit the text detectors, and score every label with detectors that have not seen it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.logistic import Logistic
from chaffwall.classifiers.probability import Flags, Floats, sigmoid
from chaffwall.classifiers.text.features import extract
from chaffwall.classifiers.text.reading import Reading, slices
from chaffwall.classifiers.text_models.design import Texts
from chaffwall.classifiers.text_models.detector import TextDetector
from chaffwall.classifiers.text_models.opinions import TextOpinions, opinions_on_many
from chaffwall.classifiers.text_models.registry import TEXT_DETECTORS, TextDetectors
from chaffwall.classifiers.training.copies import pick

_Variants = dict[str, Sequence[TextDetector]]


@dataclass(frozen=True, slots=True)
class FittedText:
    detectors: TextDetectors
    held_out: TextOpinions
    cues: NDArray[np.uint8]


def fit_text(
    items: Sequence[Item],
    readings: Sequence[Reading],
    is_spam: Flags,
    weights: Floats,
    folds: NDArray[np.intp],
    *,
    seed: int,
) -> FittedText:
    """Every fold must leave both classes to train on."""
    texts = Texts.of(items, readings)
    tests = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    trains = [np.setdiff1d(np.arange(len(items)), test) for test in tests] + [np.arange(len(items))]
    *trials, final = Parallel()(delayed(_fit)(texts, is_spam, weights, rows, seed) for rows in trains)
    tested = [(pick(items, test), pick(readings, test)) for test in tests]
    order = np.concatenate(tests).argsort()

    scores = [_scores(trial, *some) for trial, some in zip(trials, tested, strict=True)]
    best = {name: _best(np.hstack([found[name] for found in scores])[:, order], is_spam, weights) for name in final}
    opinions = [
        opinions_on_many({name: trial[name][best[name]] for name in final}, *some)
        for trial, some in zip(trials, tested, strict=True)
    ]
    detectors, held_out = {}, TextOpinions({}, {})
    for name, variants in final.items():
        whole, passages = np.hstack([(found.whole[name], found.passages[name]) for found in opinions])[:, order, None]
        line = Logistic.fit(whole, is_spam, weights, prior=TEXT_DETECTORS[name].USUAL_SLOPE, pull=0.3)
        held_out.whole[name], held_out.passages[name] = line.log_odds(whole), line.log_odds(passages)
        detectors[name] = variants[best[name]].rescaled(line.weights.item(), line.bias)
    return FittedText(detectors, held_out, texts.cues)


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

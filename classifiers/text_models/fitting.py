"""Fit the text detectors, and score every label with detectors that have not seen it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from chaffwall.classifiers.fusion import Flags, Floats, Fusion
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.panel import BAYES, NGRAMS, TEXT_SIGNALS, TextDetectors
from chaffwall.classifiers.text.cues import LEANINGS
from chaffwall.classifiers.text.features import BITS, extract
from chaffwall.classifiers.text.reading import Reading, slices
from chaffwall.classifiers.text_models.bayes import BAYES_BLOCKS, best_rounds, boost
from chaffwall.classifiers.text_models.design import Design
from chaffwall.classifiers.text_models.ngrams import NGRAM_BLOCKS, fit_ngrams
from chaffwall.classifiers.text_models.weights import HashedWeights
from chaffwall.classifiers.training.copies import pick

_SLOTS_PER_LABEL = 200
_FEWEST_BITS = 15
_USUAL_SLOPES = {BAYES: 1.0, NGRAMS: 3.0}  # from raw scores to log odds, where labels are too few to tell


@dataclass(frozen=True, slots=True)
class FittedText:
    detectors: TextDetectors
    whole: Floats  # held-out opinions, as `TextDetectors.opinions` gives them
    passages: Floats
    cues: NDArray[np.uint8]


@dataclass(frozen=True, slots=True)
class _Trial:
    boosted: list[HashedWeights]  # after each count of rounds
    ngrams: HashedWeights
    structure: Fusion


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
    size = 1 << min(BITS, max(_FEWEST_BITS, (len(items) * _SLOTS_PER_LABEL).bit_length() - 1))
    batches = [extract(items[part], readings[part]) for part in slices(readings)]
    tokens, ngrams = Design.build(batches, BAYES_BLOCKS, size=size), Design.build(batches, NGRAM_BLOCKS, size=size)
    cues = np.concatenate([features.cues for features in batches])
    del batches

    tests = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    trains = [np.setdiff1d(np.arange(len(items)), test) for test in tests] + [np.arange(len(items))]
    *trials, final = Parallel()(delayed(_fit)(tokens, ngrams, cues, is_spam, weights, rows, seed) for rows in trains)

    boosted = np.empty((len(items), len(final.boosted)))
    for trial, test in zip(trials, tests, strict=True):
        boosted[test] = np.column_stack([_score(tokens.take(test), bayes) for bayes in trial.boosted])
    rounds = best_rounds(boosted, is_spam, weights)

    whole, passages = np.empty((2, len(items), len(TEXT_SIGNALS)))
    for trial, test in zip(trials, tests, strict=True):
        detectors = TextDetectors(trial.boosted[rounds], trial.ngrams, trial.structure)
        whole[test], passages[test] = opinions_of(detectors, pick(items, test), pick(readings, test))

    calibrated = []
    for column, raw in ((BAYES, final.boosted[rounds]), (NGRAMS, final.ngrams)):
        line = Fusion.fit(whole[:, [column]], is_spam, weights, prior=_USUAL_SLOPES[column], pull=0.3)
        for opinions in (whole, passages):
            opinions[:, column] = line.log_odds(opinions[:, [column]])
        calibrated.append(raw.rescaled(line.weights.item(), line.bias))
    return FittedText(TextDetectors(calibrated[0], calibrated[1], final.structure), whole, passages, cues)


def opinions_of(detectors: TextDetectors, items: Sequence[Item], readings: Sequence[Reading]) -> tuple[Floats, Floats]:
    """`TextDetectors.opinions` for any number of submissions."""
    whole, passages = np.empty((2, len(items), len(TEXT_SIGNALS)))
    for part in slices(readings):
        whole[part], parts = detectors.opinions(items[part], readings[part], extract(items[part], readings[part]))
        passages[part] = whole[part] if parts is None else parts
    return whole, passages


def _fit(
    tokens: Design,
    ngrams: Design,
    cues: NDArray[np.uint8],
    is_spam: Flags,
    weights: Floats,
    rows: NDArray[np.intp],
    seed: int,
) -> _Trial:
    is_spam, weights = is_spam[rows], weights[rows]
    return _Trial(
        list(boost(tokens.take(rows), is_spam, weights)),
        fit_ngrams(ngrams.take(rows), is_spam, weights, seed=seed),
        Fusion.fit(cues[rows], is_spam, weights, signs=LEANINGS),
    )


def _score(design: Design, weights: HashedWeights) -> Floats:
    return np.asarray(design.matrix @ weights.of(design.ids).astype(np.float32) * weights.step + weights.bias)

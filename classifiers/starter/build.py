"""Rebuild the starter: python -m chaffwall.classifiers.starter.build DATA_FOLDER"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from chaffwall.classifiers import bundle
from chaffwall.classifiers.fusion import Flags, Floats, Fusion
from chaffwall.classifiers.model import FEATURE_VERSION
from chaffwall.classifiers.panel import BAYES, NGRAMS, STRUCTURE, Panel, TextDetectors, bounded, passage_margin
from chaffwall.classifiers.starter import FILE_NAME, Starter
from chaffwall.classifiers.starter.mixing import fusion_weights, mix, source_weights
from chaffwall.classifiers.starter.sources import BLOGS, Row, load_rows
from chaffwall.classifiers.text.cues import DISGUISES, LEANINGS, NOT_ENGLISH, PLAIN_REVIEW, REVIEW_CONTACT
from chaffwall.classifiers.text.features import cue_ids
from chaffwall.classifiers.text.reading import read
from chaffwall.classifiers.text_models.fitting import FittedText, fit_text
from chaffwall.classifiers.text_models.weights import HashedWeights
from chaffwall.classifiers.thresholds import HamScores
from chaffwall.classifiers.training.copies import copy_groups, group_folds, pick

_FOLDS = 6
_PASSAGE_ALARMS = 0.008
_CUE_PRIOR = 0.4  # a cue is believed to count this much until the data says otherwise
_CUE_PULL = 6.0
# Plentiful English ham offsets a link or a stray word; other languages have too little. And vague praise, which marks
# spam in a comment, is what honest reviews are made of.
_ALLOWANCES = {NOT_ENGLISH: 2.0, PLAIN_REVIEW: 2.0}
_REVIEW_CONTACT_PRIOR = 1.5  # a buyer seldom has cause to send readers elsewhere


def build_starter(rows: Sequence[Row], *, seed: int = 0) -> Starter:
    """The fusion and the thresholds are fitted on each blog's scores from detectors that had not seen that blog."""
    rows = mix(rows, seed)
    items, is_spam = [row.item for row in rows], np.array([row.is_spam for row in rows])
    readings = read(items)
    copies = copy_groups(readings)
    first = np.sort(np.unique(2 * copies + is_spam, return_index=True)[1])  # a campaign counts once
    rows, items, readings, is_spam = pick(rows, first), pick(items, first), pick(readings, first), is_spam[first]

    folds = group_folds(copies[first], is_spam, _FOLDS, seed)
    for fold, blog in enumerate(BLOGS):
        folds[[row.source == blog for row in rows]] = fold
    text = fit_text(items, readings, is_spam, source_weights(rows), folds, seed=seed)
    return _calibrated(rows, text, is_spam)


def _calibrated(rows: Sequence[Row], text: FittedText, is_spam: Flags) -> Starter:
    structure, fusion = _fuse(text, is_spam, fusion_weights(rows))
    whole, passages = text.whole.copy(), text.passages.copy()
    whole[:, STRUCTURE] = passages[:, STRUCTURE] = structure.log_odds(text.cues)
    bayes, ngrams = (_blind_to_disguise(weights) for weights in (text.detectors.bayes, text.detectors.ngrams))
    comments = ~is_spam & [row.source in BLOGS for row in rows]
    on_blogs = ~is_spam & [row.site in BLOGS for row in rows]
    reviews = ~is_spam & [row.item.kind == "review" for row in rows]
    margin = passage_margin(whole[on_blogs], passages[on_blogs], fusion, alarms=_PASSAGE_ALARMS)
    panel = Panel(TextDetectors(bayes, ngrams, structure), fusion, margin)
    log_odds = panel.fuse(whole, passages)[0]
    ham = {"comment": HamScores.of(log_odds[comments]), "review": HamScores.of(log_odds[reviews])}
    return Starter(FEATURE_VERSION, panel, ham)


def _fuse(text: FittedText, is_spam: Flags, weights: Floats) -> tuple[Fusion, Fusion]:
    """Cues are weighed by what they add to the words. Their sum, calibrated, is the `structure` signal."""
    leanings = np.array(LEANINGS)
    prior = _CUE_PRIOR * leanings
    prior[REVIEW_CONTACT.bit_length() - 1] = _REVIEW_CONTACT_PRIOR
    for cue, allowance in _ALLOWANCES.items():
        leanings[cue.bit_length() - 1], prior[cue.bit_length() - 1] = -1, -allowance
    cues = text.cues * (leanings != 0)  # length and capitals say which source a text came from
    joint = Fusion.fit(
        np.column_stack([bounded(text.whole[:, [BAYES, NGRAMS]]), cues]),
        is_spam,
        weights,
        prior=[0.3, 0.7, *prior],
        pull=_CUE_PULL,
        signs=[1, 1, *leanings],
    )
    line = Fusion.fit((cues @ joint.weights[2:])[:, None], is_spam, weights, prior=1.0)
    slope = line.weights.item()
    structure = Fusion(joint.weights[2:] * slope, line.bias)
    return structure, Fusion(np.append(joint.weights[:2], 1 / slope), joint.bias - line.bias / slope)


def _blind_to_disguise(weights: HashedWeights) -> HashedWeights:
    """Styled letters are a fashion on some sites, so only a site's own labels may count them against a text."""
    steps = weights.steps.copy()
    steps[cue_ids(DISGUISES) % len(steps)] = 0
    return replace(weights, steps=steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public sets that the model card lists")
    Path(__file__).with_name(FILE_NAME).write_bytes(bundle.dumps(build_starter(load_rows(parser.parse_args().data))))


if __name__ == "__main__":
    main()

"""Rebuild the starter: python -m chaffwall.classifiers.starter.build DATA_FOLDER"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from chaffwall.classifiers import bundle
from chaffwall.classifiers.fusion import Fusion, bounded
from chaffwall.classifiers.logistic import Logistic
from chaffwall.classifiers.panel import Panel, passage_margin
from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.starter.mixing import fusion_weights, mix, source_weights
from chaffwall.classifiers.starter.sources import BLOGS, Row, load_rows
from chaffwall.classifiers.starter_model import BUNDLE, Starter
from chaffwall.classifiers.text import FEATURE_VERSION
from chaffwall.classifiers.text.cues import DISGUISES, NOT_ENGLISH, PLAIN_REVIEW, REVIEW_CONTACT, SIGNS
from chaffwall.classifiers.text.features import cue_ids
from chaffwall.classifiers.text.reading import read
from chaffwall.classifiers.text_models.detector import TextDetector
from chaffwall.classifiers.text_models.structure import Structure
from chaffwall.classifiers.text_models.weights import HashedWeights
from chaffwall.classifiers.thresholds import HamScores
from chaffwall.classifiers.training.copies import copy_groups, group_folds, pick
from chaffwall.classifiers.training.text_fitting import FittedText, fit_text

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
    whole, passages = text.held_out
    whole["structure"] = passages["structure"] = text.cues @ structure.weights + structure.bias
    detectors = {name: _blind_to_disguise(detector) for name, detector in text.detectors.items()}
    comments = ~is_spam & [row.source in BLOGS for row in rows]
    on_blogs = ~is_spam & [row.site in BLOGS for row in rows]
    reviews = ~is_spam & [row.item.kind == "review" for row in rows]
    margin = passage_margin(
        fusion.log_odds(whole)[on_blogs], fusion.log_odds(passages)[on_blogs], alarms=_PASSAGE_ALARMS
    )
    panel = Panel(detectors | {"structure": structure}, fusion, margin)
    log_odds = panel.fuse(text.held_out, {})[0]
    ham = {"comment": HamScores.of(log_odds[comments]), "review": HamScores.of(log_odds[reviews])}
    return Starter(FEATURE_VERSION, panel, ham)


def _fuse(text: FittedText, is_spam: Flags, weights: Floats) -> tuple[Structure, Fusion]:
    """Cues are weighed by what they add to the words. Their sum, calibrated, is the `structure` signal."""
    signs = np.array(SIGNS)
    prior = _CUE_PRIOR * signs
    prior[REVIEW_CONTACT.bit_length() - 1] = _REVIEW_CONTACT_PRIOR
    for cue, allowance in _ALLOWANCES.items():
        signs[cue.bit_length() - 1], prior[cue.bit_length() - 1] = -1, -allowance
    cues = text.cues * (signs != 0)  # length and capitals say which source a text came from
    joint = Logistic.fit(
        np.column_stack([*(bounded(text.held_out.whole[name]) for name in ("bayes", "ngrams")), cues]),
        is_spam,
        weights,
        prior=[0.3, 0.7, *prior],
        pull=_CUE_PULL,
        signs=[1, 1, *signs],
    )
    line = Logistic.fit((cues @ joint.weights[2:])[:, None], is_spam, weights, prior=1.0)
    slope = line.weights.item()
    structure = Structure(joint.weights[2:] * slope, line.bias)
    weights_by_name = {"bayes": joint.weights[0], "ngrams": joint.weights[1], "structure": 1 / slope}
    return structure, Fusion(weights_by_name, joint.bias - line.bias / slope)


def _blind_to_disguise(weights: TextDetector) -> TextDetector:
    """Styled letters are a fashion on some sites, so only a site's own labels may count them against a text."""
    if not isinstance(weights, HashedWeights):
        return weights
    steps = weights.steps.copy()
    steps[cue_ids(DISGUISES) % len(steps)] = 0
    return replace(weights, steps=steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public sets that the model card lists")
    Path(str(BUNDLE)).write_bytes(bundle.dumps(build_starter(load_rows(parser.parse_args().data))))


if __name__ == "__main__":
    main()

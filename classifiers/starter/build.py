"""Rebuild the starter: python -m chaffwall.classifiers.starter.build DATA_FOLDER"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from chaffwall.classifiers import bundle
from chaffwall.classifiers.item import KINDS, Kind
from chaffwall.classifiers.panel import Panel
from chaffwall.classifiers.starter import weighing
from chaffwall.classifiers.starter.mixing import INVENTED, Mixed, mix, mix_messages
from chaffwall.classifiers.starter.sources import FOLDS, Row, load_rows
from chaffwall.classifiers.starter.weighing import HeldOut
from chaffwall.classifiers.starter_model import BUNDLE, Starter, Vocabulary
from chaffwall.classifiers.text import FEATURE_VERSION
from chaffwall.classifiers.text.cues import DISGUISES
from chaffwall.classifiers.text.features import BITS, cue_ids
from chaffwall.classifiers.text_models.design import Texts
from chaffwall.classifiers.text_models.detector import TextDetector
from chaffwall.classifiers.text_models.registry import TextDetectors
from chaffwall.classifiers.text_models.weights import HashedWeights
from chaffwall.classifiers.thresholds import HamScores
from chaffwall.classifiers.training.copies import pick
from chaffwall.classifiers.training.text_fitting import fit_text

_PASSAGE_MARGIN = 0.5  # chosen on sites left out
_MET_TIMES = 4


@dataclass(frozen=True, slots=True)
class _Fitted:
    """Each list has one entry that is fitted without each fold, and last one that is fitted on all."""

    held_out: HeldOut
    detectors: list[TextDetectors]
    vocabularies: list[Vocabulary]

    @classmethod
    def of(cls, mixed: Mixed, seed: int) -> Self:
        items, folds = [row.item for row in mixed.rows], mixed.folds
        texts = Texts.of(items, mixed.readings)
        text = fit_text(texts, items, mixed.readings, mixed.is_spam, mixed.weights, folds, seed=seed)
        words = texts.blocks[0].astype(bool).astype(np.float32)
        honest = ~mixed.is_spam & (mixed.weights > 0) & [row.source != INVENTED for row in mixed.rows]
        known = [
            np.bincount(words[honest & (folds != fold)].indices, minlength=1 << BITS) >= _MET_TIMES
            for fold in range(FOLDS + 1)
        ]
        familiarity = (words @ np.column_stack(known))[np.arange(len(folds)), folds] / words.sum(axis=1)
        detectors = [
            {name: _blind_to_disguise(d) for name, d in each.items()} for each in (*text.trials, text.detectors)
        ]
        held_out = HeldOut(mixed, text.held_out | {"familiarity": familiarity}, texts.cues)
        return cls(held_out, detectors, [Vocabulary(np.packbits(each)) for each in known])


@dataclass(frozen=True, slots=True)
class Starters:
    """All that it takes to put a starter together, with or without a fold of the sites."""

    public: _Fitted
    private: _Fitted

    @classmethod
    def fit(cls, rows: Sequence[Row], *, seed: int = 0) -> Self:
        mixed = mix(rows, seed)
        return cls(_Fitted.of(mixed, seed), _Fitted.of(mix_messages(rows, mixed, seed), seed))

    def starter(self, without: int = FOLDS) -> Starter:
        """Its weights and thresholds come from the other folds, each scored by detectors that had not seen it."""
        public, private = self.public.held_out, self.private.held_out
        rows, messages = public.mixed.folds != without, private.mixed.folds != without
        weights = weighing.site_weights(public.mixed, rows & (public.mixed.weights > 0))
        words = weighing.weigh_words(public, weights)
        offers = weighing.weigh_words(
            replace(private, opinions={name: private.opinions[name] for name in ("bayes", "ngrams")}),
            messages * np.where(private.mixed.is_altered, 0.03, 1.0),
        )
        destination, signup = weighing.weigh_destination(public, weights, rows), weighing.weigh_signups(public, rows)

        def with_detectors(fold: int) -> Starter:
            of_messages = {name: self.private.detectors[fold][name] for name in ("bayes", "ngrams")}
            return Starter(
                FEATURE_VERSION,
                Panel(self.public.detectors[fold] | {"structure": words[0]}, words[1], _PASSAGE_MARGIN),
                Panel(of_messages | {"structure": offers[0]}, offers[1], None),  # an enquiry may quote a pitch
                self.public.vocabularies[fold],
                destination,
                signup,
                {},
            )

        trials = {fold: with_detectors(fold) for fold in range(FOLDS) if fold != without}
        ham: dict[str, HamScores] = {
            kind: _ham_scores((private if kind == "message" else public).mixed, kind, trials) for kind in KINDS
        }
        return replace(with_detectors(without), ham=ham)


def _ham_scores(mixed: Mixed, kind: Kind, trials: dict[int, Starter]) -> HamScores:
    """Real sites set the thresholds for comments, each alike. For the other kinds there is less to choose from."""
    honest = ~mixed.is_spam & ~mixed.is_altered & [row.item.kind == kind for row in mixed.rows]
    if kind == "comment":
        honest &= [row.genre != "written" for row in mixed.rows]
    folds = [np.flatnonzero(honest & (mixed.folds == fold)) for fold in trials]
    scores = [
        starter.log_odds([row.item for row in pick(mixed.rows, rows)], pick(mixed.readings, rows))
        for starter, rows in zip(trials.values(), folds, strict=True)
    ]
    weights = weighing.site_weights(mixed, honest) if kind == "comment" else np.ones(len(honest))
    return HamScores.of(np.concatenate(scores), weights[np.concatenate(folds)])


def _blind_to_disguise(detector: TextDetector) -> TextDetector:
    """Styled letters are a fashion on some sites, so only a site's own labels may count them against a text."""
    if not isinstance(detector, HashedWeights):
        return detector
    steps = detector.steps.copy()
    steps[cue_ids(DISGUISES) % len(steps)] = 0
    return replace(detector, steps=steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public sets that the model card lists")
    Path(str(BUNDLE)).write_bytes(bundle.dumps(Starters.fit(load_rows(parser.parse_args().data)).starter()))


if __name__ == "__main__":
    main()

"""Fit the detectors for one kind of submission, and their fusion on out-of-fold scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from chaffwall.classifiers.fusion import Fusion, Opinions, of_rows
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.model import ACCOUNT_WEIGHT, Learned
from chaffwall.classifiers.panel import Panel, passage_margin
from chaffwall.classifiers.probability import Flags, Floats, logit
from chaffwall.classifiers.reviews.ensemble import ReviewEnsemble, labels_needed
from chaffwall.classifiers.starter_model import Starter
from chaffwall.classifiers.text.reading import Reading, read
from chaffwall.classifiers.text_models.opinions import TextOpinions, opinions_on_many
from chaffwall.classifiers.text_models.registry import TEXT_DETECTORS
from chaffwall.classifiers.thresholds import HamScores
from chaffwall.classifiers.training.copies import campaign_weights, copy_groups, group_folds, joined_by, pick
from chaffwall.classifiers.training.text_fitting import fit_text

MIN_PER_CLASS = 5
FOLDS = 5
_HALF_SHARE = 40  # with this many labels of the rarer class, a site's own detectors are trusted as much as the starter
_PULL = 6.0
_EXTRA_ALARMS = 0.002  # the share of ham that a passage, or the starter alone, may flag
_ENSEMBLE_TRIAL_ROWS = 6_000


@dataclass(frozen=True, slots=True)
class Examples:
    """Labelled submissions of one kind."""

    items: Sequence[Item]
    readings: Sequence[Reading]
    is_spam: Flags
    copies: NDArray[np.intp]  # one number for the copies of a text

    @classmethod
    def of(cls, items: Sequence[Item], is_spam: Flags) -> Self:
        readings = read(items)
        return cls(items, readings, is_spam, copy_groups(readings))

    def take(self, rows: NDArray[np.intp]) -> Self:
        return type(self)(pick(self.items, rows), pick(self.readings, rows), self.is_spam[rows], self.copies[rows])

    def folds(self, seed: int) -> NDArray[np.intp]:
        """Copies of a text, and an account, stay on one side, unless that leaves too little of a class to train on."""
        fingerprints = np.unique([reading.fingerprint for reading in self.readings], return_inverse=True)[1]
        for groups in (joined_by(self.copies, (item.account for item in self.items)), self.copies, fingerprints):
            folds = group_folds(groups, self.is_spam, FOLDS, seed)
            if all(np.bincount(folds[members], minlength=FOLDS).all() for members in (self.is_spam, ~self.is_spam)):
                return folds
        return group_folds(np.arange(len(self.items)), self.is_spam, FOLDS, seed)


@dataclass(frozen=True, slots=True)
class Candidate:
    learned: Learned
    text: TextOpinions  # held out, like the others
    others: Opinions
    log_odds: Floats  # of the verdict, from a fusion that had not seen the label either


def can_learn(is_spam: Flags) -> bool:
    return min(int(is_spam.sum()), int((~is_spam).sum())) >= MIN_PER_CLASS


def learn(examples: Examples, account_risks: Floats, starter: Starter | None, *, seed: int) -> Candidate:
    """Needs `can_learn`. `account_risks` are held out too, and NaN where there is none."""
    items, readings, is_spam = examples.items, examples.readings, examples.is_spam
    folds, weights = examples.folds(seed), campaign_weights(examples.copies, is_spam)
    text = fit_text(items, readings, is_spam, weights, folds, seed=seed)
    others = {"account": logit(account_risks)}
    if starter:
        others["starter"] = starter.panel.fuse(opinions_on_many(starter.panel.text, items, readings), {})[0]
    ensemble = None
    if items[0].kind == "review" and not labels_needed(int(is_spam.sum()), int((~is_spam).sum())):
        ensemble = ReviewEnsemble.fit(items, is_spam, seed=seed, readings=readings)
        others["ensemble"] = logit(_held_out_votes(ensemble, examples, folds, seed))

    rarer = min(weights[is_spam].sum(), weights[~is_spam].sum())
    share = float(rarer / (rarer + _HALF_SHARE)) if starter else 1.0
    prior = {name: kind.USUAL_WEIGHT * share for name, kind in TEXT_DETECTORS.items()}
    prior |= {"starter": 1 - 0.8 * share, "ensemble": 0.5, "account": ACCOUNT_WEIGHT}

    def panel(rows: Flags) -> Panel:
        whole, passages = (opinions | others for opinions in text.held_out)
        fusion = Fusion.fit(of_rows(whole, rows), is_spam[rows], weights[rows], prior=prior, pull=_PULL)
        ham = rows & ~is_spam
        margin = passage_margin(fusion.log_odds(whole)[ham], fusion.log_odds(passages)[ham], alarms=_EXTRA_ALARMS)
        if not starter:
            return Panel(text.detectors, fusion, margin)
        worst_ham = max(0.0, float(np.quantile(others["starter"][ham], 1 - _EXTRA_ALARMS)))
        return Panel(text.detectors, fusion, margin, worst_ham + 0.5 * share)

    log_odds = np.empty(len(items))
    for fold in range(FOLDS):
        test = folds == fold
        log_odds[test] = panel(~test).fuse(text.held_out, others)[0][test]
    learned = Learned(panel(np.ones(len(items), bool)), HamScores.of(log_odds[~is_spam]), share, ensemble)
    return Candidate(learned, text.held_out, others, log_odds)


def _held_out_votes(ensemble: ReviewEnsemble, examples: Examples, folds: NDArray[np.intp], seed: int) -> Floats:
    order = np.random.default_rng(seed).permutation(len(folds))
    tests = [np.flatnonzero(folds == fold) for fold in range(FOLDS)]
    trains = [order[folds[order] != fold][:_ENSEMBLE_TRIAL_ROWS] for fold in range(FOLDS)]
    results = Parallel()(
        delayed(_votes)(ensemble, examples.take(train), examples.take(test), seed)
        for train, test in zip(trains, tests, strict=True)
    )
    votes = np.empty(len(folds))
    votes[np.concatenate(tests)] = np.concatenate(results)
    return votes


def _votes(like: ReviewEnsemble, train: Examples, test: Examples, seed: int) -> Floats:
    if labels_needed(int(train.is_spam.sum()), int((~train.is_spam).sum())):
        return np.full(len(test.items), np.nan)
    ensemble = ReviewEnsemble.fit(
        train.items, train.is_spam, seed=seed, readings=train.readings, selector=like.selector
    )
    return ensemble.assess(test.items, test.readings)[0]

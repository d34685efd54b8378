"""From a site's experience of one kind of submission to what it might use from now on."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from chaffwall.classifiers.fusion import Fusion, Opinions, of_rows
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.learned import Learned, borne_out, uncontradicted
from chaffwall.classifiers.model import ACCOUNT_WEIGHT
from chaffwall.classifiers.panel import Panel
from chaffwall.classifiers.probability import Flags, Floats, logit
from chaffwall.classifiers.reviews.ensemble import ReviewEnsemble, labels_needed
from chaffwall.classifiers.text.features import extract
from chaffwall.classifiers.text.reading import Reading, slices
from chaffwall.classifiers.text_models.passages import ROOM_FOR_PADDING
from chaffwall.classifiers.text_models.registry import TEXT_DETECTORS
from chaffwall.classifiers.thresholds import DEFAULT_RATE, HamScores, cut_offs
from chaffwall.classifiers.training.copies import pick
from chaffwall.classifiers.training.correcting import Correcting
from chaffwall.classifiers.training.experience import FOLDS, Experience
from chaffwall.classifiers.training.slips import chance_honest
from chaffwall.classifiers.training.text_fitting import fit_text

MIN_PER_CLASS = 5
"""For a site's own detectors. The correction needs only one label."""

_HALF_SHARE = 40  # with this many labels of the rarer class, a site's own detectors are trusted as much as the starter
_PULL = 6.0  # of the detectors' weights towards their usual ones
_STARTER_GIVES_WAY = 0.8  # how much of its weight the starter loses to fully trusted detectors
_ENSEMBLE_WEIGHT = 0.5
_ENSEMBLE_TRIAL_ROWS = 6_000  # for each held-out fit, which only sets that weight
_PASSAGE_ALARMS, _LEAST_MARGIN = 0.001, 0.5  # the share of honest texts that passages may flag; log odds

# For finding spam that stood published unnoticed.
_SIFTINGS = 2  # what one finds no longer hides the rest from the next
_MOST_SILENCE = 4.0  # the weight of all published texts, against that of the labels on missed spam
_LEAST_LESSON = 1.0  # log odds that the correction must add to such spam before anything is likened to it
_UNLIKE, _ALIKE = 0.25, 0.6  # shares of that addition
_LEAST_UNLIKE_SHARE = 0.2  # of the published texts

_Reviews = tuple[list[Item], list[Reading]]


class Candidate(NamedTuple):
    learned: Learned
    seen: Experience  # what it was fitted on
    opinions: Opinions  # held out
    log_odds: Floats  # of the verdict, held out too


def has_both_classes(is_spam: Flags) -> bool:
    return min(int(is_spam.sum()), int((~is_spam).sum())) >= MIN_PER_CLASS


def learn(seen: Experience, account_risks: Floats, starter_ham: HamScores | None, *, seed: int) -> list[Candidate]:
    """With the site's own detectors if it has labels enough, and then the corrected starter alone.

    `account_risks` are held out, and NaN where there is none. Without a starter, it needs `has_both_classes`.
    """
    hold_from = hold_log_odds(None, starter_ham)
    if starter_ham:
        seen = seen.where(~(seen.stood_published & seen.kin_of_labelled_spam()))
    learned, corrected = Learned(HamScores.of(np.zeros(0), np.zeros(0))), seen.base
    folds, weights = seen.folds(seed), seen.weights(hold_from)
    is_missed, drafts = np.zeros(len(folds), bool), []
    if starter_ham:
        correcting = Correcting.of(seen)
        for _ in range(_SIFTINGS):
            if not (found := _like_labelled_spam(seen, correcting, weights, folds, hold_from) & ~is_missed).any():
                break
            is_missed, weights = is_missed | found, weights * ~found
        corrected = seen.base + correcting.held_out(weights, folds)
        learned = replace(learned, correction=correcting.fit(weights))
        drafts.append(Candidate(learned, seen, {}, corrected))
    if (seen.is_spam & seen.is_labelled).sum() >= MIN_PER_CLASS and has_both_classes(seen.is_spam[weights > 0]):
        others = {"account": logit(account_risks[seen.places])} | ({"starter": corrected} if starter_ham else {})
        drafts.insert(0, _with_own_detectors(learned, seen, weights, folds, others, seed))
    kept, least = seen.where(~is_missed), uncontradicted(seen.base, corrected, 0.0)[~is_missed]
    return [
        _with_thresholds(Candidate(learned, kept, of_rows(opinions, ~is_missed), odds[~is_missed]), least, starter_ham)
        for learned, _, opinions, odds in drafts
    ]


def _with_thresholds(draft: Candidate, least: Floats, starter_ham: HamScores | None) -> Candidate:
    learned, seen, opinions, log_odds = draft
    honest = chance_honest(np.maximum(log_odds, least), seen.is_spam)
    if starter_ham:
        hold_from = hold_log_odds(None, starter_ham)
        honest *= seen.chance_meant(hold_from)
        own_hold, least_hold = (hold_log_odds(HamScores.of(odds, honest), starter_ham) for odds in (log_odds, least))
        learned = replace(learned, lift=max(0.0, own_hold - max(least_hold, hold_from)))
        log_odds = np.maximum(log_odds, least + learned.lift)
    return Candidate(replace(learned, ham=HamScores.of(log_odds, honest)), seen, opinions, log_odds)


def hold_log_odds(own: HamScores | None, starter_ham: HamScores | None) -> float:
    return float(logit(np.array(cut_offs(DEFAULT_RATE, own, starter_ham).hold), nearest=1e-6))


def _like_labelled_spam(
    seen: Experience, correcting: Correcting, weights: Floats, folds: NDArray[np.intp], hold_from: float
) -> Flags:
    """Published texts that share what marks the labelled spam: they are more likely unnoticed than honest.

    Where nearly all published texts share it, it is no mark of spam.
    """
    lessons, published = seen.is_labelled & seen.is_spam & (seen.base < hold_from), seen.stood_published
    if not (lessons.any() and published.any()):
        return np.zeros(len(folds), bool)
    # A flood of them must not drown the very labels by which they are known.
    quieter = min(1.0, _MOST_SILENCE * weights[lessons].sum() / max(weights[published].sum(), 1.0))
    added = correcting.held_out(np.where(published, quieter * weights, weights), folds)
    typical = float(np.median(added[lessons]))
    if typical < _LEAST_LESSON or (added[published] < _UNLIKE * typical).sum() < _LEAST_UNLIKE_SHARE * published.sum():
        return np.zeros(len(added), bool)
    return published & (added >= _ALIKE * typical)


def _with_own_detectors(
    learned: Learned, seen: Experience, weights: Floats, folds: NDArray[np.intp], others: Opinions, seed: int
) -> Candidate:
    is_spam = seen.is_spam
    weights = np.where(is_spam, weights * min(1.0, weights[~is_spam].sum() / weights[is_spam].sum()), weights)
    text = fit_text(seen.texts, seen.items, seen.readings, is_spam, weights, folds, seed=seed)
    opinions, ensemble = text.held_out | others, None
    labels = np.bincount(is_spam[seen.is_labelled], minlength=2).tolist()
    if seen.items[0].kind == "review" and not labels_needed(spam=labels[True], ham=labels[False]):
        ensemble = ReviewEnsemble.fit(seen.items, is_spam, seed=seed, readings=seen.readings)
        opinions["ensemble"] = logit(_held_out_votes(ensemble, seen, folds, seed))

    rarer = min(weights[is_spam & seen.is_labelled].sum(), weights[~is_spam].sum())
    share = float(rarer / (rarer + _HALF_SHARE)) if "starter" in others else 1.0
    prior = {name: kind.USUAL_WEIGHT * share for name, kind in TEXT_DETECTORS.items()}
    prior |= {
        "starter": 1 - _STARTER_GIVES_WAY * share,
        "ensemble": _ENSEMBLE_WEIGHT * share,
        "account": ACCOUNT_WEIGHT,
    }

    def fusion(rows: Flags) -> Fusion:
        return Fusion.fit(of_rows(opinions, rows), is_spam[rows], weights[rows], prior=prior, pull=_PULL)

    log_odds = np.empty(len(folds))
    for fold in range(FOLDS):
        log_odds[folds == fold] = fusion(folds != fold).log_odds(of_rows(opinions, folds == fold))
    if "starter" in others and ensemble is None:
        log_odds = np.minimum(log_odds, borne_out(seen.base, others["starter"], others))
    fused = fusion(np.ones(len(folds), bool))
    trials = {fold: Panel(trial, fused, None) for fold, trial in zip(np.unique(folds), text.trials, strict=True)}
    beyond_text = {name: column for name, column in opinions.items() if name not in TEXT_DETECTORS}
    margin = _passage_margin(seen, beyond_text, trials, np.where(~is_spam & (log_odds < 0), folds, -1))
    learned = replace(learned, panel=Panel(text.detectors, fused, margin), share=share, ensemble=ensemble)
    return Candidate(learned, seen, opinions, log_odds)


def _passage_margin(seen: Experience, others: Opinions, trials: dict[int, Panel], folds: NDArray[np.intp]) -> float:
    """The least at which passages flag few more of these honest texts; wider where the texts are few."""
    reach = np.zeros(len(folds))
    for fold, panel in trials.items():
        rows = np.flatnonzero((folds == fold) & [reading.words > ROOM_FOR_PADDING for reading in seen.readings])
        for part in slices(pick(seen.readings, rows)):
            some = pick(seen.items, rows[part]), pick(seen.readings, rows[part])
            wanted = np.ones(len(rows[part]), bool)
            found, alone = panel.judge_passages(*some, extract(*some), of_rows(others, rows[part]), wanted)
            reach[rows[part][found]] = alone
    honest = np.append(reach[folds >= 0], 0.0)
    return max(float(np.quantile(honest, 1 - _PASSAGE_ALARMS)), _LEAST_MARGIN) + 10 / math.sqrt(len(honest))


def _held_out_votes(ensemble: ReviewEnsemble, seen: Experience, folds: NDArray[np.intp], seed: int) -> Floats:
    order = np.random.default_rng(seed).permutation(len(folds))
    tests = [np.flatnonzero(folds == fold) for fold in range(FOLDS)]
    trains = [order[folds[order] != fold][:_ENSEMBLE_TRIAL_ROWS] for fold in range(FOLDS)]

    def part(rows: NDArray[np.intp]) -> _Reviews:
        return pick(seen.items, rows), pick(seen.readings, rows)

    results = Parallel()(
        delayed(_votes)(ensemble, part(train), seen.is_spam[train], part(test), seed)
        for train, test in zip(trains, tests, strict=True)
    )
    return np.concatenate(results)[np.concatenate(tests).argsort()]


def _votes(like: ReviewEnsemble, train: _Reviews, is_spam: Flags, test: _Reviews, seed: int) -> Floats:
    if labels_needed(int(is_spam.sum()), int((~is_spam).sum())):
        return np.full(len(test[0]), np.nan)
    return ReviewEnsemble.fit(train[0], is_spam, seed=seed, readings=train[1], selector=like.selector).assess(*test)[0]

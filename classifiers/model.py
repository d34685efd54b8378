"""What one site has learned, and how it judges a batch together with the starter."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.accounts.model import AccountModel
from chaffwall.classifiers.explanation import (
    FAINTEST_PULL,
    NO_TEXT,
    PADDING,
    cues_reason,
    waiting_reason,
    words_reason,
    written_words,
)
from chaffwall.classifiers.fusion import Opinions
from chaffwall.classifiers.item import Item, Kind, Reason
from chaffwall.classifiers.panel import Panel
from chaffwall.classifiers.probability import Floats, logit, sigmoid
from chaffwall.classifiers.reviews.ensemble import MIN_LABELS, ReviewEnsemble
from chaffwall.classifiers.starter_model import Starter, packaged_starter
from chaffwall.classifiers.text.features import Features, extract, word_ids
from chaffwall.classifiers.text.reading import Reading, read, slices
from chaffwall.classifiers.text_models.opinions import opinions_on
from chaffwall.classifiers.text_models.registry import TEXT_DETECTORS
from chaffwall.classifiers.thresholds import HamScores, cut_offs

ACCOUNT_WEIGHT = 0.6  # until a site's labelled submissions say what an account's risk is worth
_BLANK = -3.0  # the log odds of a submission that says nothing, and the most that it can be given
_BLANK_AT_MOST = -0.5


class Assessment(NamedTuple):
    score: float  # the calibrated probability of spam
    signals: dict[str, float | None]
    reasons: list[Reason]


@dataclass(frozen=True, slots=True)
class Learned:
    """From a site's labels on one kind of submission."""

    panel: Panel
    ham: HamScores
    share: float  # of the text signals shown, how much is the site's own rather than the starter's
    ensemble: ReviewEnsemble | None = None


@dataclass(frozen=True, slots=True)
class Model:
    comments: Learned | None = None
    reviews: Learned | None = None
    account: AccountModel | None = None
    use_starter: bool = True
    reviews_needed: int = MIN_LABELS  # labels, before the ensemble can start; the service keeps this current

    def learned(self, kind: Kind) -> Learned | None:
        return self.reviews if kind == "review" else self.comments

    def assess(
        self, items: Sequence[Item], readings: Sequence[Reading], *, starter: Starter | None = None
    ) -> list[Assessment]:
        """A `starter` given here stands in for the packaged one."""
        starter = starter or self._starter()
        kinds = {item.kind for item in items}
        if len(kinds) < 2:
            return [found for part in slices(readings) for found in self._assess(items[part], readings[part], starter)]
        each = {}
        for kind in kinds:
            rows = [row for row, item in enumerate(items) if item.kind == kind]
            each[kind] = iter(self.assess([items[r] for r in rows], [readings[r] for r in rows], starter=starter))
        return [next(each[item.kind]) for item in items]

    def thresholds(self, kind: Kind, false_alarm_rate: float, *, starter: Starter | None = None) -> tuple[float, float]:
        """The scores from which to hold and to reject."""
        learned, starter = self.learned(kind), starter or self._starter()
        return cut_offs(false_alarm_rate, learned.ham if learned else None, starter.ham[kind] if starter else None)

    def telling_words(self, item: Item) -> dict[str, float]:
        """Words as they stand in the visible text, with the log odds that each adds: above zero is towards spam."""
        plain = read([item])[0].plain
        words = written_words(plain)
        ids = word_ids([token for tokens in words.values() for token in tokens])
        pulls = iter(_pulls(ids, self.learned(item.kind), self._starter()).tolist())
        totals = {word: sum(next(pulls) for _ in tokens) for word, tokens in words.items()}
        return {word: round(pull, 3) for word, pull in totals.items() if abs(pull) >= FAINTEST_PULL and word in plain}

    def _starter(self) -> Starter | None:
        return packaged_starter() if self.use_starter else None

    def _assess(self, items: Sequence[Item], readings: Sequence[Reading], starter: Starter | None) -> list[Assessment]:
        """For a slice of one kind."""
        kind = items[0].kind
        learned = self.learned(kind)
        features = extract(items, readings)
        others, other_signals, other_reasons = self._beyond_text(items, readings, learned)
        log_odds, shown, padding = _judge(items, readings, features, others, learned, starter)

        panels = [model.panel for model in (starter, learned) if model]
        detectors = {name: detector for panel in panels for name, detector in panel.text.items()}
        columns = [
            (name, sigmoid(shown[name]).tolist(), detector.has_evidence(features))
            for name, detector in detectors.items()
        ]
        telling_cues = (learned.panel.telling_cues if learned else 0) | (starter.panel.telling_cues if starter else 0)
        pulls = _pulls(features.word_ids, learned, starter).tolist()
        assessments = []
        for row, (score, added) in enumerate(zip(sigmoid(log_odds).tolist(), padding.tolist(), strict=True)):
            reading, mask = readings[row], features.cue_masks[row]
            signals: dict[str, float | None] = dict.fromkeys(TEXT_DETECTORS) | other_signals[row]
            if is_blank(reading):
                score, reasons = _blank_score(others, row, learned), [NO_TEXT]
            else:
                signals |= {name: opinions[row] for name, opinions, has_evidence in columns if has_evidence[row]}
                is_spam = score >= 0.5 and (added > 1 or max(signals["bayes"] or 0, signals["ngrams"] or 0) > 0.4)
                start = features.word_starts[row] + 1
                reasons = [words_reason(reading, pulls[start : start + len(reading.tokens)], kind, is_spam=is_spam)]
                if score >= 0.25 and mask & telling_cues:
                    reasons.insert(is_spam or score < 0.5, cues_reason(mask & telling_cues))
                if is_spam and added > 1:
                    reasons.append(PADDING)
            assessments.append(Assessment(score, signals, reasons + other_reasons[row]))
        return assessments

    def _beyond_text(
        self, items: Sequence[Item], readings: Sequence[Reading], learned: Learned | None
    ) -> tuple[Opinions, list[dict[str, float | None]], list[list[Reason]]]:
        """The ensemble's and the account's opinions, signals and reasons."""
        opinions: Opinions = {}
        signals: list[dict[str, float | None]] = [{"ensemble": None, "account": None}] * len(items)
        reasons: list[list[Reason]] = [[]] * len(items)
        if learned and learned.ensemble:
            votes, told = learned.ensemble.assess(items, readings)
            opinions["ensemble"] = logit(votes)
            signals = [{"ensemble": vote, "account": None} for vote in votes.tolist()]
            reasons = [[reason] for reason in told]
        elif items[0].kind == "review":
            reasons = [[waiting_reason(self.reviews_needed)]] * len(items)
        if self.account and any(item.profile for item in items):
            risks, said = self.account.assess([item.profile for item in items])
            opinions["account"] = logit(risks)
            known = [None if np.isnan(risk) else risk for risk in risks.tolist()]
            signals = [{**before, "account": risk} for before, risk in zip(signals, known, strict=True)]
            reasons = [before + more for before, more in zip(reasons, said, strict=True)]
        return opinions, signals, reasons


def is_blank(reading: Reading) -> bool:
    return not (reading.tokens or reading.links or reading.author_link)


def _judge(
    items: Sequence[Item],
    readings: Sequence[Reading],
    features: Features,
    others: Opinions,
    learned: Learned | None,
    starter: Starter | None,
) -> tuple[Floats, Opinions, Floats]:
    """Log odds of the verdict and of each text signal, and what a passage added."""
    shown: Opinions = {}
    log_odds, padding = np.full(len(items), _BLANK), np.zeros(len(items))
    if starter:
        text = opinions_on(starter.panel.text, items, readings, features)
        shown, (log_odds, padding) = text.whole, starter.panel.fuse(text, {})
    if learned:
        text = opinions_on(learned.panel.text, items, readings, features)
        log_odds, own_padding = learned.panel.fuse(text, others | ({"starter": log_odds} if starter else {}))
        blend = {name: own + (1 - learned.share) * (shown.get(name, own) - own) for name, own in text.whole.items()}
        return log_odds, shown | blend, np.maximum(padding, own_padding)
    if "account" in others:
        # A real account's spam is still spam, so a low risk takes little off.
        log_odds = log_odds + ACCOUNT_WEIGHT * np.maximum(others["account"], -1.0)
    return log_odds, shown, padding


def _blank_score(others: Opinions, row: int, learned: Learned | None) -> float:
    """The reviewer may raise the score, but stars alone are never held on it."""
    weights = learned.panel.fusion.weights if learned else {"account": ACCOUNT_WEIGHT}
    log_odds = _BLANK + sum(weights.get(name, 0.0) * opinions[row] for name, opinions in others.items())
    return float(sigmoid(np.minimum(log_odds, _BLANK_AT_MOST)))


def _pulls(ids: NDArray[np.uint32], learned: Learned | None, starter: Starter | None) -> Floats:
    pulls = starter.panel.pulls(ids) if starter else np.zeros(len(ids))
    return pulls + learned.share * (learned.panel.pulls(ids) - pulls) if learned else pulls

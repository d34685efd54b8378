"""What one site has learned, and how it judges a batch together with the starter."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.accounts.model import AccountModel
from chaffwall.classifiers.explanation import (
    FAINTEST_PULL,
    NO_TEXT,
    NOTHING_SUSPECT,
    Evidence,
    text_reasons,
    written_words,
)
from chaffwall.classifiers.fusion import Opinions
from chaffwall.classifiers.item import Item, Kind, Reason
from chaffwall.classifiers.learned import Learned
from chaffwall.classifiers.panel import Judgement
from chaffwall.classifiers.probability import Floats, logit, sigmoid
from chaffwall.classifiers.starter_model import Starter, packaged_starter
from chaffwall.classifiers.text.cues import GIVEAWAYS
from chaffwall.classifiers.text.features import Features, extract, word_ids
from chaffwall.classifiers.text.reading import Reading, read, slices, visible_text
from chaffwall.classifiers.text_models.registry import TEXT_DETECTORS
from chaffwall.classifiers.thresholds import CutOffs, cut_offs

ACCOUNT_WEIGHT = 0.6  # until a site's labelled submissions say what an account's risk is worth
_BLANK = -3.0  # the log odds of a submission that says nothing, and the most that it can be given
_BLANK_AT_MOST = -0.5


class Assessment(NamedTuple):
    score: float  # the calibrated probability of spam
    signals: dict[str, float | None]
    reasons: list[Reason]


@dataclass(frozen=True, slots=True)
class Model:
    learned: dict[str, Learned] = field(default_factory=dict)  # by kind
    account: AccountModel | None = None
    use_starter: bool = True
    held_out: dict[str, float] = field(default_factory=dict)  # its scores for the latest submissions that it saw, by id

    @property
    def starter(self) -> Starter | None:
        return packaged_starter() if self.use_starter else None

    @property
    def has_ensemble(self) -> bool:
        return "review" in self.learned and self.learned["review"].ensemble is not None

    def assess(self, items: Sequence[Item], readings: Sequence[Reading]) -> list[Assessment]:
        kinds = {item.kind for item in items}
        if len(kinds) < 2:
            return [found for part in slices(readings) for found in self._assess(items[part], readings[part])]
        each = {}
        for kind in kinds:
            rows = [row for row, item in enumerate(items) if item.kind == kind]
            each[kind] = iter(self.assess([items[r] for r in rows], [readings[r] for r in rows]))
        return [next(each[item.kind]) for item in items]

    def scores(self, items: Sequence[Item], readings: Sequence[Reading] | None = None) -> Floats:
        return np.array([found.score for found in self.assess(items, read(items) if readings is None else readings)])

    def thresholds(self, kind: Kind, false_alarm_rate: float) -> CutOffs:
        learned, starter = self.learned.get(kind), self.starter
        return cut_offs(
            false_alarm_rate, learned.ham if learned else None, starter.ham[kind] if starter else None, kind
        )

    def telling_words(self, item: Item) -> dict[str, float]:
        """Words as they stand in the visible text, with the log odds that each adds: above zero is towards spam."""
        plain, _ = visible_text(item)
        words = written_words(plain)
        ids = word_ids([token for tokens in words.values() for token in tokens])
        pulls = iter(self._pulls(item.kind, ids).tolist())
        totals = {word: sum(next(pulls) for _ in tokens) for word, tokens in words.items()}
        return {word: round(pull, 3) for word, pull in totals.items() if abs(pull) >= FAINTEST_PULL and word in plain}

    def _assess(self, items: Sequence[Item], readings: Sequence[Reading]) -> list[Assessment]:
        """For a slice of one kind."""
        kind, features = items[0].kind, extract(items, readings)
        learned, starter = self.learned.get(kind), self.starter
        others, other_signals, other_reasons = self._beyond_text(items, readings, learned)
        judged = self._judge(items, readings, features, others)

        panels = ([starter.panel(kind)] if starter else []) + ([learned.panel] if learned and learned.panel else [])
        telling_cues = reduce(or_, (panel.telling_cues for panel in panels), 0)
        shown = panels[0].text if panels else {}
        scores, *chances = sigmoid(np.array([judged.verdict, *(judged.opinions[name] for name in shown)])).tolist()
        columns = list(zip(shown, chances, (each.has_evidence(features) for each in shown.values()), strict=True))
        pulls = self._pulls(kind, features.word_ids) if max(scores) >= 0.5 else np.zeros(0)
        assessments = []
        for row, (score, added) in enumerate(zip(scores, judged.padding.tolist(), strict=True)):
            reading, mask = readings[row], features.cue_masks[row]
            signals: dict[str, float | None] = dict.fromkeys(TEXT_DETECTORS) | other_signals[row]
            if kind != "signup" and not (reading.tokens or reading.links or reading.author_link or mask & GIVEAWAYS):
                score, reasons = _blank_score(others, row, learned), [NO_TEXT]
            else:
                signals |= {name: opinions[row] for name, opinions, has_evidence in columns if has_evidence[row]}
                reasons = [NOTHING_SUSPECT]
                if score >= 0.5:
                    start = features.word_starts[row] + 1
                    own = pulls[start : start + len(reading.tokens)]
                    found = Evidence(reading, own, mask & telling_cues, features.destinations[row], added > 1)
                    reasons = text_reasons(found, signals)
            assessments.append(Assessment(score, signals, reasons + other_reasons[row]))
        return assessments

    def _judge(
        self, items: Sequence[Item], readings: Sequence[Reading], features: Features, others: Opinions
    ) -> Judgement:
        learned, starter = self.learned.get(items[0].kind), self.starter
        judged = starter.judge(items, readings, features) if starter else None
        if learned:
            judged = learned.judge(items, readings, features, judged, others)
        judged = judged or Judgement(np.full(len(items), _BLANK), {}, np.zeros(len(items)))
        if "account" in others and not (learned and learned.panel):
            # A real account's spam is still spam, so a low risk takes little off.
            return judged._replace(verdict=judged.verdict + ACCOUNT_WEIGHT * np.maximum(others["account"], -1.0))
        return judged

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
        if self.account and any(item.profile for item in items):
            risks, said = self.account.assess([item.profile for item in items])
            opinions["account"] = logit(risks)
            known = [None if np.isnan(risk) else risk for risk in risks.tolist()]
            signals = [{**before, "account": risk} for before, risk in zip(signals, known, strict=True)]
            reasons = [before + more for before, more in zip(reasons, said, strict=True)]
        return opinions, signals, reasons

    def _pulls(self, kind: Kind, ids: NDArray[np.uint32]) -> Floats:
        """The log odds that each word adds."""
        learned, starter = self.learned.get(kind), self.starter
        pulls = starter.panel(kind).pulls(ids) if starter else np.zeros(len(ids))
        if learned and learned.correction:
            pulls = pulls + learned.correction.pulls(ids)
        if learned and learned.panel:
            pulls = pulls + learned.share * (learned.panel.pulls(ids) - pulls)
        return pulls


def _blank_score(others: Opinions, row: int, learned: Learned | None) -> float:
    """The reviewer may raise the score, but stars alone are never held on it."""
    weights = learned.panel.fusion.weights if learned and learned.panel else {"account": ACCOUNT_WEIGHT}
    log_odds = _BLANK + sum(weights.get(name, 0.0) * opinions[row] for name, opinions in others.items())
    return float(sigmoid(np.minimum(log_odds, _BLANK_AT_MOST)))

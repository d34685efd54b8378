"""Combines the model's score with what the site knows, into a verdict."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from app.domain import Label, Verdict

_SETTLED_SCORE = {"ham": 0.01, "spam": 0.99}


class Finding(NamedTuple):
    """Evidence from outside the text. Only one that `settles` can reject; the others hold at most."""

    signal: str
    text: str
    shift: float = 0.0  # added to the log odds of spam
    holds: bool = False
    settles: Label | None = None


def decide(score: float, findings: Sequence[Finding], thresholds: tuple[float, float]) -> tuple[Verdict, float]:
    """The first finding that settles has the last word."""
    hold_from, spam_from = thresholds
    shifted = score
    if findings:
        for finding in findings:
            if finding.settles:
                return finding.settles, _SETTLED_SCORE[finding.settles]
        odds = score * math.exp(sum(finding.shift for finding in findings))
        shifted = odds / (odds + (1 - score))
    if min(score, shifted) >= spam_from:
        return "spam", shifted
    if shifted >= hold_from:
        return "hold", shifted
    if any(finding.holds for finding in findings):
        return "hold", max(shifted, 0.5)
    return "ham", shifted

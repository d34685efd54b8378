"""Combines the model's score with what the site knows, into a verdict."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from chaffwall.domain import Label, Verdict

_SETTLED_SCORE = {"ham": 0.01, "spam": 0.99}


class Finding(NamedTuple):
    """Evidence from outside the text. Only one that `settles` can reject; the others hold at most."""

    signal: str
    text: str
    shift: float = 0.0  # added to the log odds of spam
    holds: bool = False
    settles: Label | None = None


def decide(
    score: float, findings: Sequence[Finding], thresholds: tuple[float, float]
) -> tuple[Verdict, float, float, float]:
    """The verdict, the probability of spam, and the two numbers that were compared with the thresholds.

    Those are infinite where a rule decides whatever the thresholds. The first finding that settles has the last word.
    """
    shifted = hold_score = spam_score = score
    if findings:
        for finding in findings:
            if finding.settles:
                ruling = math.inf if finding.settles == "spam" else -math.inf
                return finding.settles, _SETTLED_SCORE[finding.settles], ruling, ruling
        odds = score * math.exp(sum(finding.shift for finding in findings))
        shifted = odds / (odds + (1 - score))
        hold_score = math.inf if any(finding.holds for finding in findings) else shifted
        spam_score = min(score, shifted)
    hold_from, spam_from = thresholds
    if spam_score >= spam_from:
        return "spam", shifted, hold_score, spam_score
    if hold_score >= hold_from:
        return "hold", shifted if shifted >= hold_from else max(shifted, 0.5), hold_score, spam_score
    return "ham", shifted, hold_score, spam_score

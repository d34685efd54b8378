"""The test that a retrained detector must pass before it replaces the current one."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from chaffwall.classifiers.probability import Flags, Floats

RECENT = 2_000
_NOISE = 1.0  # standard errors; the candidate is tested without a fifth of its labels, so a near tie is its win


@dataclass(frozen=True, slots=True)
class Result:
    labels: int
    accuracy: float
    false_alarms: int
    missed: int
    brier: float  # the mean squared error of the probabilities

    @classmethod
    def of(cls, probabilities: Floats, is_spam: Flags) -> Self:
        flagged = probabilities >= 0.5
        false_alarms, missed = int((flagged & ~is_spam).sum()), int((~flagged & is_spam).sum())
        brier = float(np.mean((probabilities - is_spam) ** 2))
        return cls(
            len(is_spam), round(1 - (false_alarms + missed) / len(is_spam), 4), false_alarms, missed, round(brier, 5)
        )


@dataclass(frozen=True, slots=True)
class Trial:
    name: str
    kind: str
    promoted: bool
    reason: str
    candidate: Result | None = None
    current: Result | None = None

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def fair_rows(unseen: Flags) -> Flags:
    """The newest of the labels that the current model has not been trained on."""
    return unseen & (unseen[::-1].cumsum()[::-1] <= RECENT)


def decide(
    name: str,
    kind: str,
    candidate: Floats,
    current: Floats | None,
    is_spam: Flags,
    *,
    rival: str = "the current one",
    strict: bool = False,
) -> Trial:
    """Compare probabilities on labels that neither side has seen. NaN is an abstention."""
    scored = ~np.isnan(candidate)
    if current is None:
        result = Result.of(candidate[scored], is_spam[scored]) if scored.any() else None
        return Trial(name, kind, True, "it is the first of its kind", result)
    scored &= ~np.isnan(current)
    if not scored.any():
        return Trial(name, kind, True, "no label is new to the current one, so it is refitted on the labels in force")
    candidate, current, is_spam = candidate[scored], current[scored], is_spam[scored]
    ours, theirs = Result.of(candidate, is_spam), Result.of(current, is_spam)
    excess = (candidate - is_spam) ** 2 - (current - is_spam) ** 2
    allowance = 0.0 if strict else _NOISE * excess.std() / len(excess) ** 0.5
    promoted = bool(excess.mean() <= allowance + 1e-3)
    reason = (
        f"it is {'no worse' if promoted else 'worse'} than {rival} on {ours.labels:,} held-out labels "
        f"({ours.false_alarms + ours.missed:,} wrong against {theirs.false_alarms + theirs.missed:,}; "
        f"Brier score {ours.brier:.3f} against {theirs.brier:.3f})"
    )
    return Trial(name, kind, promoted, reason, ours, theirs)

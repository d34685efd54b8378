"""The tests that a new model must pass before it replaces the current one.

Labels alone cannot tell: they are mostly the filter's own mistakes, so a model that contradicts it everywhere does well
on them. The site's traffic is replayed too, and a fixed set of plain spam and honest texts.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.examples import written_examples
from chaffwall.classifiers.item import Item, Kind
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.probability import Flags, Floats, sigmoid
from chaffwall.classifiers.thresholds import DEFAULT_RATE
from chaffwall.classifiers.training.candidate import Candidate
from chaffwall.classifiers.training.copies import pick

_NOISE = 1.0  # standard errors; the candidate is tested without a fifth of its labels, so a near tie is its win
_EXAMPLES_NAMED = 3
_MOST_REPLAYED = 3_000
_MOST_LET_THROUGH = 0.05
_MOST_FIXED_FLAGGED = 0.1
# Where moderators keep finding a kind of spam among the published, some more of it stands there. Were it all counted
# as honest, no model that catches that kind could ever pass.
_UNNOTICED_FOR_EACH, _MOST_UNNOTICED = 0.1, 0.05
_PLAINLY_HONEST = 0.2  # the starter's score
_OWN_HONEST_SUFFICE = 300  # a site with this many knows better than the fixed set what its honest texts are like


@dataclass(frozen=True, slots=True)
class Result:
    labels: int
    accuracy: float
    false_alarms: int
    missed: int
    brier: float  # the mean squared error of the probabilities

    @classmethod
    def of(cls, probabilities: Floats, is_spam: Flags, hold_from: float = 0.5) -> Self | None:
        if not len(is_spam):
            return None
        flagged = probabilities >= hold_from
        false_alarms, missed = int((flagged & ~is_spam).sum()), int((~flagged & is_spam).sum())
        accuracy, brier = 1 - (false_alarms + missed) / len(is_spam), float(np.mean((probabilities - is_spam) ** 2))
        return cls(len(is_spam), round(accuracy, 4), false_alarms, missed, round(brier, 5))


@dataclass(frozen=True, slots=True)
class Trial:
    name: str
    kind: str
    promoted: bool
    reason: str
    candidate: Result | None = None
    current: Result | None = None
    examples: tuple[int, ...] = ()  # the places of the site's submissions that it would get wrong


class _Fault(NamedTuple):
    reason: str
    rows: Sequence[int] = ()


def try_accounts(candidate: Floats, current: Floats | None, is_spam: Flags) -> Trial:
    """Compares risks on labels that neither side has seen. NaN is an abstention."""
    scored = ~np.isnan(candidate) if current is None else ~np.isnan(candidate + current)
    ours = Result.of(candidate[scored], is_spam[scored])
    if current is None or ours is None:
        reason = "it is the first of its kind" if current is None else "it is refitted on the labels in force"
        return Trial("account", "account", True, reason, ours)
    promoted = not _is_worse(candidate[scored], current[scored], is_spam[scored], np.ones(ours.labels))
    reason = f"it is {'no worse' if promoted else 'worse'} than the current one on {ours.labels:,} held-out labels"
    return Trial("account", "account", promoted, reason, ours, Result.of(current[scored], is_spam[scored]))


def try_submissions(candidate: Candidate, current: Model) -> list[Trial]:
    """A trial for each detector, which shares the outcome, and last that of the verdict."""
    seen, kind = candidate.seen, candidate.seen.items[0].kind
    has_starter = current.use_starter
    model, labels = Model({kind: candidate.learned}, use_starter=has_starter), seen.is_labelled
    faults = (*_on_traffic(candidate, model, current), *_on_fixed_set(candidate, model)) if has_starter else ()
    fault = next(iter(faults), None)
    hold_from = model.thresholds(kind, DEFAULT_RATE).hold
    ours = Result.of(sigmoid(candidate.log_odds[labels]), seen.is_spam[labels], hold_from)
    starters = None
    if has_starter:
        starters = Result.of(
            sigmoid(seen.base[labels]), seen.is_spam[labels], Model().thresholds(kind, DEFAULT_RATE).hold
        )
    reason = fault.reason if fault else _passed(ours, starters, int((~labels).sum()))
    examples = tuple(seen.places[list(fault.rows[:_EXAMPLES_NAMED])].tolist()) if fault else ()
    parts = [
        Trial(
            name, kind, not fault, "it is part of the verdict", Result.of(sigmoid(odds[labels]), seen.is_spam[labels])
        )
        for name, odds in candidate.opinions.items()
        if name not in ("starter", "account")
    ]
    return [*parts, Trial("verdict", kind, not fault, reason, ours, starters, examples)]


def _passed(ours: Result | None, starters: Result | None, unlabelled: int) -> str:
    if not (ours and starters):
        return "it is the first of its kind"
    wrong, before = ours.false_alarms + ours.missed, starters.false_alarms + starters.missed
    replay = f", and passes a replay of {unlabelled:,} unlabelled submissions" if unlabelled else ""
    return f"it gets {wrong:,} of {ours.labels:,} held-out labels wrong, against the starter's {before:,}{replay}"


def _on_traffic(candidate: Candidate, model: Model, current: Model) -> Iterator[_Fault]:
    seen, kind = candidate.seen, candidate.seen.items[0].kind
    hold_from, starters = model.thresholds(kind, DEFAULT_RATE).hold, Model().thresholds(kind, DEFAULT_RATE)
    scores, base = sigmoid(candidate.log_odds), sigmoid(seen.base)

    published = seen.stood_published & (base < starters.hold)
    flagged = np.flatnonzero(published & (scores >= hold_from))
    noticed = (seen.is_labelled & seen.is_spam & (base < starters.hold) & (scores >= hold_from)).sum()
    unnoticed = min(_UNNOTICED_FOR_EACH * noticed, _MOST_UNNOTICED * published.sum())
    if _is_over(len(flagged) - int(unnoticed), published.sum(), DEFAULT_RATE):
        reason = f"it would flag {len(flagged):,} of {published.sum():,} submissions that have stood published"
        yield _Fault(reason, flagged[np.argsort(-scores[flagged])].tolist())

    spam = np.flatnonzero(seen.is_spam)[-_MOST_REPLAYED:]
    is_sure = (
        current.scores(pick(seen.items, spam), pick(seen.readings, spam))
        >= current.thresholds(kind, DEFAULT_RATE).reject
    )
    stopped = spam[is_sure | (base[spam] >= starters.reject)]
    through = stopped[model.scores(pick(seen.items, stopped), pick(seen.readings, stopped)) < hold_from]
    if _is_over(len(through), len(stopped), _MOST_LET_THROUGH):
        reason = f"it would let through {len(through):,} of {len(stopped):,} submissions that were plainly stopped"
        yield _Fault(reason, through.tolist())

    if _is_worse(scores >= hold_from, base >= starters.hold, seen.is_spam, 1 / np.bincount(seen.copies)[seen.copies]):
        wrong = np.flatnonzero(((scores >= hold_from) != seen.is_spam) & ((base >= starters.hold) == seen.is_spam))
        if seen.is_labelled[wrong].mean() > 0.5:  # false alarms within the rate are allowed for above
            yield _Fault("it is worse than the starter on held-out labels", wrong.tolist())


def _on_fixed_set(candidate: Candidate, model: Model) -> Iterator[_Fault]:
    kind = candidate.seen.items[0].kind
    spam, honest = _fixed_set(kind)
    hold_from = model.thresholds(kind, DEFAULT_RATE).hold
    through = np.flatnonzero(model.scores(spam) < hold_from)
    if _is_over(len(through), len(spam), _MOST_LET_THROUGH):
        yield _Fault(f"it would let through {_of_fixed(through, spam, 'plain spams')}")
    flagged = np.flatnonzero(model.scores(honest) >= hold_from)
    if (~candidate.seen.is_spam).sum() < _OWN_HONEST_SUFFICE and _is_over(
        len(flagged), len(honest), _MOST_FIXED_FLAGGED
    ):
        yield _Fault(f"it would flag {_of_fixed(flagged, honest, 'plainly honest texts')}")


def _of_fixed(wrong: NDArray[np.intp], items: list[Item], what: str) -> str:
    quoted = "; ".join(f"“{(items[row].content or items[row].author_name)[:70]}”" for row in wrong[:_EXAMPLES_NAMED])
    return f"{len(wrong)} of {len(items)} {what} in a fixed set, such as {quoted}"


@cache
def _fixed_set(kind: Kind) -> tuple[list[Item], list[Item]]:
    """Examples that the starter was not trained on, and is sure of: spam, then honest ones."""
    examples = [example for example in written_examples("unseen") if example.item.kind == kind]
    scores, reject_from = (
        Model().scores([example.item for example in examples]),
        Model().thresholds(kind, DEFAULT_RATE).reject,
    )
    pairs = list(zip(examples, scores, strict=True))
    return (
        [example.item for example, score in pairs if example.is_spam and score >= reject_from],
        [example.item for example, score in pairs if not example.is_spam and score < _PLAINLY_HONEST],
    )


def _is_over(count: int, out_of: int, share: float) -> bool:
    """By more than chance."""
    return count > share * out_of + math.sqrt(share * out_of) + 1


def _is_worse(candidate: Floats | Flags, rival: Floats | Flags, is_spam: Flags, weights: Floats) -> bool:
    truth = is_spam.astype(float)
    excess = weights * ((candidate - truth) ** 2 - (rival - truth) ** 2)
    return bool(excess.mean() > _NOISE * excess.std() / math.sqrt(len(excess)) + 1e-3)

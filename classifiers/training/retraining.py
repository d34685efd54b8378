"""From labels to a model: `fit` from scratch, or `retrain` with screening and a test against the current model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from chaffwall.classifiers.accounts.model import AccountModel
from chaffwall.classifiers.item import Item, Kind, Profile, Progress, no_progress
from chaffwall.classifiers.model import Learned, Model
from chaffwall.classifiers.probability import Flags, Floats, sigmoid
from chaffwall.classifiers.starter_model import Starter, packaged_starter
from chaffwall.classifiers.training.account_labels import AccountRows
from chaffwall.classifiers.training.account_screening import suspect_accounts
from chaffwall.classifiers.training.candidate import MIN_PER_CLASS, Examples, can_learn, learn
from chaffwall.classifiers.training.copies import pick
from chaffwall.classifiers.training.label_noise import suspect_labels
from chaffwall.classifiers.training.promotion import Trial, decide, fair_rows
from chaffwall.classifiers.training.replacing import choose
from chaffwall.classifiers.training.sampling import working_set

KINDS: tuple[Kind, ...] = ("comment", "review")
_STEPS = len(KINDS) + 1


def _no_flags() -> Flags:
    return np.zeros(0, bool)


@dataclass(frozen=True, slots=True)
class LabelledSet:
    items: Sequence[Item]  # oldest label first, with activity filled
    is_spam: Flags
    seen: Flags  # whether the current model was trained on the label
    profiles: Sequence[Profile] = ()  # of labelled accounts
    profile_is_spam: Flags = field(default_factory=_no_flags)
    profile_seen: Flags = field(default_factory=_no_flags)


@dataclass(frozen=True, slots=True)
class Retraining:
    model: Model | None  # None keeps the current one
    summary: str
    detectors: list[dict[str, Any]]
    suspects: list[tuple[int, str]]  # places in `items`, and why each label was set aside
    suspect_profiles: list[tuple[int, str]]


def fit(
    items: Sequence[Item],
    is_spam: Flags,
    *,
    use_starter: bool,
    seed: int = 0,
    progress: Progress = no_progress,
    starter: Starter | None = None,
) -> Model:
    """Trust every label and keep every detector. A `starter` given here stands in for the packaged one."""
    starter = starter or (packaged_starter() if use_starter else None)
    progress("accounts", 0, _STEPS)
    accounts = AccountRows.gather(items, is_spam, np.zeros(len(items), bool))
    account, risks = accounts.fit(np.ones(len(accounts.profiles), bool), seed=seed)
    learned: dict[Kind, Learned] = {}
    for step, kind in enumerate(KINDS, 1):
        progress(f"{kind}s", step, _STEPS)
        rows = working_set(items, is_spam, kind, seed)
        if can_learn(is_spam[rows]):
            examples = Examples.of(pick(items, rows), is_spam[rows])
            learned[kind] = learn(examples, accounts.by_item(risks)[rows], starter, seed=seed).learned
    progress("done", _STEPS, _STEPS)
    return Model(learned.get("comment"), learned.get("review"), account, use_starter)


def retrain(current: Model, labelled: LabelledSet, *, seed: int = 0, progress: Progress = no_progress) -> Retraining:
    """Set suspect labels aside, fit on the rest, and keep each detector that held-out labels show to be no worse."""
    items, is_spam = labelled.items, labelled.is_spam
    starter = packaged_starter() if current.use_starter else None
    progress("accounts", 0, _STEPS)
    account, risks, decisions, suspect_profiles = _retrain_accounts(current, labelled, seed)
    notes = [_sentence(decision) for decision in decisions]
    suspects: list[tuple[int, str]] = []
    learned = {kind: current.learned(kind) for kind in KINDS}
    for step, kind in enumerate(KINDS, 1):
        progress(f"{kind}s", step, _STEPS)
        rows = working_set(items, is_spam, kind, seed)
        if not can_learn(is_spam[rows]):
            notes += [_too_few(kind, is_spam[rows])] if len(rows) else []
            continue
        examples = Examples.of(pick(items, rows), is_spam[rows])
        candidate = learn(examples, risks[rows], starter, seed=seed)
        scores = sigmoid(candidate.log_odds)
        suspect = suspect_labels(scores, examples.is_spam, examples.copies)
        if suspect.any() and can_learn(examples.is_spam[~suspect]):
            suspects += [(row, _doubt(f"{kind}s", is_spam[row])) for row in rows[suspect].tolist()]
            rows, examples = rows[~suspect], examples.take(np.flatnonzero(~suspect))
            candidate = learn(examples, risks[rows], starter, seed=seed)
        learned[kind], made = choose(current, candidate, examples, labelled.seen[rows])
        decisions += made
        notes.append(_sentence(made[-1], kept=[part.name for part in made[:-1] if not part.promoted]))
    progress("done", _STEPS, _STEPS)

    if doubted := len(suspects) + len(suspect_profiles):
        notes.append(f"{doubted:,} suspect label{'s were' if doubted > 1 else ' was'} set aside.")
    model = Model(learned["comment"], learned["review"], account, current.use_starter)
    return Retraining(
        model if any(decision.promoted for decision in decisions) else None,
        " ".join(notes) or "Kept the current model: there are no labels to learn from.",
        [decision.as_dict() for decision in decisions],
        sorted(suspects),
        suspect_profiles,
    )


def _retrain_accounts(
    current: Model, labelled: LabelledSet, seed: int
) -> tuple[AccountModel | None, Floats, list[Trial], list[tuple[int, str]]]:
    """The model to use, each submission's held-out risk, the decision if there are profiles, and suspect accounts."""
    accounts = AccountRows.gather(
        labelled.items,
        labelled.is_spam,
        labelled.seen,
        labelled.profiles,
        list(labelled.profile_is_spam),
        list(labelled.profile_seen),
    )
    if not accounts.profiles:
        return current.account, accounts.by_item(np.zeros(0)), [], []
    suspect = suspect_accounts(accounts.profiles, accounts.is_spam, seed=seed)
    model, risks = accounts.fit(~suspect, seed=seed)
    if model is None:
        fake, real = int(accounts.is_spam.sum()), int((~accounts.is_spam).sum())
        reason = f"too few accounts with a profile are labelled ({fake:,} fake, {real:,} real)"
        decision = Trial("account", "account", False, reason)
    else:
        test = np.flatnonzero(fair_rows(~accounts.seen & ~suspect))
        before = current.account.assess(pick(accounts.profiles, test))[0] if current.account else None
        decision = decide("account", "account", risks[test], before, accounts.is_spam[test])
    listed = np.flatnonzero(suspect[: len(labelled.profiles)]).tolist()
    doubts = [(row, _doubt("accounts", accounts.is_spam[row])) for row in listed]
    return model if decision.promoted else current.account, accounts.by_item(risks), [decision], doubts


def _sentence(decision: Trial, kept: Sequence[str] = ()) -> str:
    if not decision.promoted:
        return f"Kept the current {decision.kind} model, not a new one: {decision.reason}."
    apart = f", keeping the current {' and '.join(kept)}" if kept else ""
    return f"Promoted a new {decision.kind} model{apart}: {decision.reason}."


def _too_few(kind: Kind, is_spam: Flags) -> str:
    spam, ham = int(is_spam.sum()), int((~is_spam).sum())
    cause = "too few labels" if spam and ham else "only one class is labelled"
    return (
        f"Kept the current {kind} model: {cause} ({spam:,} spam, {ham:,} ham), "
        f"and training needs at least {MIN_PER_CLASS} of each."
    )


def _doubt(what: str, is_spam: bool) -> str:
    given, likely = ("spam", "ham") if is_spam else ("ham", "spam")
    return f"Labelled {given}, but it is among the most typical {likely}, and many such {what} carry the other label"

"""From all that a site has seen to its next model: labels are screened, a model is fitted, and it is tested."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from chaffwall.classifiers.accounts.model import AccountModel
from chaffwall.classifiers.item import KINDS, Item, Kind, Profile, Progress, no_progress
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.probability import Flags, Floats, sigmoid
from chaffwall.classifiers.training.account_labels import AccountRows
from chaffwall.classifiers.training.account_screening import suspect_accounts
from chaffwall.classifiers.training.candidate import Candidate, has_both_classes, hold_log_odds, learn
from chaffwall.classifiers.training.copies import pick
from chaffwall.classifiers.training.experience import Experience
from chaffwall.classifiers.training.givers import disagreements
from chaffwall.classifiers.training.label_noise import suspect_labels
from chaffwall.classifiers.training.promotion import Trial, try_accounts, try_submissions
from chaffwall.classifiers.training.sampling import working_set

_STEPS = len(KINDS) + 1
_RECENT_ACCOUNTS = 2_000


@dataclass(frozen=True, slots=True)
class Lesson:
    """A submission, with its label or else the verdict that was left to stand."""

    item: Item
    is_spam: bool
    giver: str | None = ""  # None without a label
    is_new: bool = True  # to the current model
    is_about_words: bool = True  # and not about who wrote it, or when


@dataclass(frozen=True, slots=True)
class AccountLesson:
    profile: Profile
    is_spam: bool
    is_new: bool = True


@dataclass(slots=True)
class Retraining:
    """Submissions and accounts are named by their places among the lessons."""

    model: Model
    is_changed: bool = False
    notes: list[str] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)
    suspects: list[tuple[int, str]] = field(default_factory=list)  # and why each label was set aside
    suspect_accounts: list[tuple[int, str]] = field(default_factory=list)
    held_out: dict[int, float] = field(default_factory=dict)  # scores, for the kinds that were promoted
    disagreements: list[tuple[str, int, int]] = field(default_factory=list)

    @property
    def summary(self) -> str:
        doubted = len(self.suspects) + len(self.suspect_accounts)
        doubt = [f"{doubted:,} suspect label{'s were' if doubted > 1 else ' was'} set aside."] * bool(doubted)
        return " ".join(self.notes + doubt) or "Kept the current model: there are no labels to learn from."


def lessons_of(items: Sequence[Item], is_spam: Flags) -> list[Lesson]:
    return [Lesson(item, bool(label)) for item, label in zip(items, is_spam, strict=True)]


def retrain(
    current: Model,
    lessons: Sequence[Lesson],
    accounts: Sequence[AccountLesson] = (),
    *,
    has_lost_labels: bool = False,
    screens: bool = True,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Retraining:
    """Labels come oldest first. If the current model `has_lost_labels`, no part of it is kept."""
    fallback = Model(use_starter=current.use_starter) if has_lost_labels else current
    result = Retraining(fallback)
    progress("accounts", 0, _STEPS)
    account, risks = _retrain_accounts(fallback, lessons, accounts, result, screens, seed)
    learned = dict(fallback.learned)
    for step, kind in enumerate(KINDS, 1):
        progress(f"{kind}s", step, _STEPS)
        trials: list[Trial] = []
        for candidate in _candidates(current, kind, lessons, risks, result, screens, seed):
            trials = try_submissions(candidate, fallback)
            if trials[-1].promoted:
                learned[kind], places = candidate.learned, candidate.seen.places.tolist()
                result.held_out.update(zip(places, sigmoid(candidate.log_odds).tolist(), strict=True))
                break
        result.trials += trials
        result.notes += map(_sentence, trials[-1:])
    progress("done", _STEPS, _STEPS)

    lost = [f"{kind}s" for kind in current.learned if kind not in learned]
    if current.account and not account:
        lost.append("accounts")
    if lost:
        result.notes.append(f"Labels were withdrawn or erased, so what was learned of {' and '.join(lost)} is dropped.")
    result.model = Model(learned, account, current.use_starter)
    result.is_changed = bool(lost) or any(trial.promoted for trial in result.trials)
    return result


def _candidates(
    current: Model, kind: Kind, lessons: Sequence[Lesson], risks: Floats, result: Retraining, screens: bool, seed: int
) -> list[Candidate]:
    items, is_spam = [lesson.item for lesson in lessons], np.array([lesson.is_spam for lesson in lessons], bool)
    is_labelled = np.array([lesson.giver is not None for lesson in lessons], bool)
    is_wanted = np.array([lesson.item.kind == kind and lesson.is_about_words for lesson in lessons], bool)
    labels, starter = working_set(items, is_spam, np.flatnonzero(is_wanted & is_labelled), seed), current.starter
    if not (len(labels) if starter else has_both_classes(is_spam[labels])):
        return []
    rows = np.append(labels, np.flatnonzero(is_wanted & ~is_labelled))
    starter_ham = starter.ham[kind] if starter else None
    candidates = learn(Experience.of(items, is_spam, is_labelled, rows, starter), risks, starter_ham, seed=seed)
    if starter_ham:
        givers = [lesson.giver or "" for lesson in lessons]
        result.disagreements += disagreements(candidates[0], givers, hold_log_odds(None, starter_ham))
    seen = candidates[0].seen
    scores = np.where(seen.is_labelled & screens, sigmoid(candidates[0].log_odds), np.nan)
    suspect = suspect_labels(scores, seen.is_spam, seen.copies)
    if not (suspect.any() and has_both_classes(seen.is_spam[~suspect])):
        return candidates
    result.suspects += [(place, _doubt(f"{kind}s", is_spam[place])) for place in seen.places[suspect].tolist()]
    return learn(seen.where(~suspect), risks, starter_ham, seed=seed)


def _retrain_accounts(
    current: Model,
    lessons: Sequence[Lesson],
    labelled: Sequence[AccountLesson],
    result: Retraining,
    screens: bool,
    seed: int,
) -> tuple[AccountModel | None, Floats]:
    """The model to use, and each submission's held-out risk."""
    places = np.array([place for place, lesson in enumerate(lessons) if lesson.giver is not None], np.intp)
    accounts = AccountRows.gather(
        [lesson.item for lesson in pick(lessons, places)],
        np.array([lesson.is_spam for lesson in pick(lessons, places)], bool),
        np.array([not lesson.is_new for lesson in pick(lessons, places)], bool),
        [account.profile for account in labelled],
        [account.is_spam for account in labelled],
        [not account.is_new for account in labelled],
    )
    by_lesson = np.full(len(lessons), np.nan)
    if not accounts.profiles:
        return current.account, by_lesson
    suspect = suspect_accounts(accounts.profiles, accounts.is_spam, seed=seed) & screens
    model, risks = accounts.fit(~suspect, seed=seed)
    if model is None:
        fake, real = int(accounts.is_spam.sum()), int((~accounts.is_spam).sum())
        reason = f"too few accounts with a profile are labelled ({fake:,} fake, {real:,} real)"
        trial = Trial("account", "account", False, reason)
    else:
        test = np.flatnonzero(~accounts.seen & ~suspect)[-_RECENT_ACCOUNTS:]
        before = current.account.assess(pick(accounts.profiles, test))[0] if current.account else None
        trial = try_accounts(risks[test], before, accounts.is_spam[test])
    result.trials.append(trial)
    result.notes.append(_sentence(trial))
    doubted = np.flatnonzero(suspect[: len(labelled)]).tolist()
    result.suspect_accounts += [(row, _doubt("accounts", accounts.is_spam[row])) for row in doubted]
    if used := model if trial.promoted else current.account:
        by_lesson = used.assess([lesson.item.profile if lesson.giver is None else None for lesson in lessons])[0]
    by_lesson[places] = accounts.by_item(risks)
    return used, by_lesson


def _sentence(trial: Trial) -> str:
    return f"{'Promoted' if trial.promoted else 'Refused'} a new {trial.kind} model: {trial.reason}."


def _doubt(what: str, is_spam: bool) -> str:
    given, likely = ("spam", "honest ones") if is_spam else ("not spam", "spam")
    return f"Marked as {given}, but it is among the most typical {likely}, and many such {what} carry the other label"

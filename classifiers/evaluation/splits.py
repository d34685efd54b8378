"""Ways to part labelled rows into those that train and those that test."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold, StratifiedKFold

from chaffwall.classifiers.item import Item

Split: TypeAlias = Literal["folds", "target", "author", "time"]
FOLDS = 10
MIN_PER_CLASS = 5


class CannotEvaluate(ValueError):
    """The rows cannot give the measurement that was asked for. The message says what they lack."""


class Fold(NamedTuple):
    train: NDArray[np.intp]
    test: NDArray[np.intp]


def require_both_classes(is_spam: NDArray[np.bool_]) -> None:
    spam, ham = int(is_spam.sum()), int((~is_spam).sum())
    if not spam and not ham:
        raise CannotEvaluate("No row has a label. Add a `label` column of spam or ham, or use --map label=COLUMN.")
    if not spam or not ham:
        raise CannotEvaluate(f"Every labelled row is {'spam' if spam else 'ham'}: both spam and ham are needed.")
    if min(spam, ham) < MIN_PER_CLASS:
        raise CannotEvaluate(f"Too few labels: {spam} spam and {ham} ham, where {MIN_PER_CLASS} of each are needed.")


def stratified_folds(is_spam: NDArray[np.bool_], seed: int, count: int = FOLDS) -> list[Fold]:
    require_both_classes(is_spam)
    splitter = StratifiedKFold(min(count, np.bincount(is_spam).min()), shuffle=True, random_state=seed)
    return [Fold(*rows) for rows in splitter.split(is_spam, is_spam)]


def make_folds(items: Sequence[Item], is_spam: NDArray[np.bool_], split: Split, seed: int) -> list[Fold]:
    require_both_classes(is_spam)
    match split:
        case "folds":
            return stratified_folds(is_spam, seed)
        case "target":
            folds = _by_group([item.target for item in items], seed, "target_id")
        case "author":
            authors = [item.account or item.author_name or None for item in items]
            folds = _by_group(authors, seed, "author_id, author_email or author_name")
        case "time":
            folds = [_latest_fifth(np.array([item.created_at for item in items], np.float64))]
    for fold in folds:
        if len(np.unique(is_spam[fold.train])) < 2:
            lacking = "ham" if is_spam[fold.train].any() else "spam"
            raise CannotEvaluate(f"Split by {split}, a fold has no {lacking} left to train on. Use --split folds.")
    return folds


def _by_group(names: list[str | None], seed: int, fields: str) -> list[Fold]:
    """A row that names no group is a group by itself."""
    named = len(set(names) - {None})
    if named < 2:
        raise CannotEvaluate(
            f"This split needs two or more groups, but the labelled rows have {'only one' if named else 'no'} "
            f"{fields}. Use --split folds."
        )
    numbers: dict[str | int, int] = {}
    groups = [numbers.setdefault(row if name is None else name, len(numbers)) for row, name in enumerate(names)]
    splitter = GroupKFold(min(FOLDS, len(numbers)), shuffle=True, random_state=seed)
    return [Fold(*rows) for rows in splitter.split(groups, groups=groups)]


def _latest_fifth(times: NDArray[np.float64]) -> Fold:
    """Rows of one moment stay on one side. Undated rows are on neither: they might be from the future."""
    dated = np.sort(times[~np.isnan(times)])
    starts = np.flatnonzero(np.diff(dated)) + 1
    if not len(starts):
        cause = "all have the same" if len(dated) else "have no"
        raise CannotEvaluate(f"A split by time needs dates, but the labelled rows {cause} created_at.")
    cut = dated[starts[np.abs(starts - 0.8 * len(dated)).argmin()]]
    return Fold(np.flatnonzero(times < cut), np.flatnonzero(times >= cut))

"""The risk that an account is fake: AdaBoost on stumps over its profile.

The method is that of "Exploring Adversarial Attacks and Defences for Fake Twitter Account Detection". Here the fields
are whatever the site sends, counts are also compared in pairs, and the vote is calibrated.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.accounts.profiles import ProfileColumns, quote_field, typical_values
from chaffwall.classifiers.item import Profile, Reason
from chaffwall.classifiers.probability import sigmoid
from chaffwall.classifiers.trees import FlatTrees

MIN_LABELS = 20
MIN_PER_CLASS = 5
ROUNDS = 50
FOLDS = 4
_MAX_ROWS = 20_000  # of one class, for one booster: a few hundred stumps learn nothing from more
_COLUMNS_TRIED = 12  # by each stump, at random: as accurate as trying all, and quicker
_FIELDS_NAMED = 3


def can_learn(profiles: Sequence[Profile | None], is_spam: NDArray[np.bool_]) -> bool:
    """Whether enough accounts of each kind have a field that can be used."""
    return _enough(is_spam[has_evidence(ProfileColumns.fit(profiles).encode(profiles))])


def has_evidence(table: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.asarray(~np.isnan(table).all(axis=1))


def _enough(is_spam: NDArray[np.bool_]) -> bool:
    return len(is_spam) >= MIN_LABELS and min(int(is_spam.sum()), int((~is_spam).sum())) >= MIN_PER_CLASS


@dataclass(frozen=True, slots=True)
class AccountModel:
    columns: ProfileColumns
    typical: NDArray[np.float64]  # a real account's values, which stand in for missing ones
    gaps: NDArray[np.int64]  # columns whose absence was common enough to learn from
    stumps: FlatTrees
    slope: float
    intercept: float
    usual_shifts: NDArray[np.float64]  # what each column adds to the vote of an average labelled account
    _fields: list[str] = field(init=False, repr=False)
    _shares: NDArray[np.float64] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        fields, shares = self.columns.by_field()
        object.__setattr__(self, "_fields", fields)
        object.__setattr__(self, "_shares", shares)

    @classmethod
    def fit(cls, profiles: Sequence[Profile | None], is_spam: NDArray[np.bool_], *, seed: int = 0) -> Self:
        """One booster is fitted for each fold. Their held-out votes give the calibration, and their mean serves.

        Raises ValueError unless `can_learn`.
        """
        from sklearn.ensemble import AdaBoostClassifier
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import StratifiedKFold
        from sklearn.tree import DecisionTreeClassifier

        columns = ProfileColumns.fit(profiles)
        table = columns.encode(profiles)
        known = has_evidence(table)
        table, is_spam = table[known], is_spam[known]
        if not _enough(is_spam):
            raise ValueError(f"Training needs {MIN_LABELS} labelled profiles, at least {MIN_PER_CLASS} of each kind.")
        typical = typical_values(table, is_spam)
        gaps = np.flatnonzero(np.isnan(table).sum(axis=0) >= MIN_PER_CLASS)
        rows = _complete(table, typical, gaps)

        stump = DecisionTreeClassifier(max_depth=1, max_features=_COLUMNS_TRIED)
        boosters, votes = [], np.zeros(len(rows))
        random = np.random.default_rng(seed)
        for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(rows, is_spam):
            train, weights = _thin(train, is_spam, random)
            booster = AdaBoostClassifier(stump, n_estimators=ROUNDS, learning_rate=0.5, random_state=seed)
            # Stumps that tell nothing apart are refused at an error of exactly one half; ties go to real accounts.
            booster.fit(rows[train], is_spam[train], sample_weight=weights * np.where(is_spam[train], 1, 1 + 1e-6))
            votes[test] = FlatTrees.from_adaboost(booster).score(rows[test])
            boosters.append(booster)
        scale = votes.std() or 1.0
        line = LogisticRegression(C=3).fit(votes[:, None] / scale, is_spam)
        slope, intercept = line.coef_.item() / scale, line.intercept_.item()
        if slope <= 0:  # the profiles say nothing: every account gets the base rate
            slope, intercept = 0.0, float(np.log(is_spam.sum() / (~is_spam).sum()))
        stumps = FlatTrees.from_adaboost(*boosters)
        return cls(columns, typical, gaps, stumps, slope, intercept, stumps.explain(rows)[1].mean(axis=0))

    def assess(self, profiles: Sequence[Profile | None]) -> tuple[NDArray[np.float64], list[list[Reason]]]:
        """Each account's risk, NaN without a known field, and the fields that moved it most towards that side."""
        risks = np.full(len(profiles), np.nan)
        reasons: list[list[Reason]] = [[] for _ in profiles]
        if not any(profiles):
            return risks, reasons
        table = self.columns.encode(profiles)
        known = np.flatnonzero(has_evidence(table))
        if not len(known):
            return risks, reasons
        votes, shifts = self.stumps.explain(_complete(table[known], self.typical, self.gaps))
        log_odds = self.slope * votes + self.intercept
        risks[known] = sigmoid(log_odds)
        shifts = (shifts - self.usual_shifts) * np.where(log_odds >= 0, self.slope, -self.slope)[:, None]
        width = table.shape[1]
        support = np.where(np.isnan(table[known]), 0.0, shifts[:, :width])
        support[:, self.gaps] += shifts[:, width:]
        support = support @ self._shares
        strongest = np.argsort(-support, axis=1)[:, :_FIELDS_NAMED]
        named = np.where(np.take_along_axis(support, strongest, axis=1) > 0, strongest, -1)
        for row, risky, fields in zip(known.tolist(), (log_odds >= 0).tolist(), named.tolist(), strict=True):
            facts = [quote_field(self._fields[at], profiles[row]) for at in fields if at >= 0]
            text = f"The profile resembles those of {'fake' if risky else 'real'} accounts"
            reasons[row].append(Reason("account", f"{text}: {', '.join(facts)}" if facts else text))
        return risks, reasons


def _complete(table: NDArray[np.float64], typical: NDArray[np.float64], gaps: NDArray[np.int64]) -> NDArray[np.float64]:
    missing = np.isnan(table)
    return np.concatenate([np.where(missing, typical, table), missing[:, gaps]], axis=1)


def _thin(
    rows: NDArray[np.intp], is_spam: NDArray[np.bool_], random: np.random.Generator
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """At most `_MAX_ROWS` of each class, weighted to stand for all of it."""
    classes = [rows[is_spam[rows]], rows[~is_spam[rows]]]
    kept = [random.permutation(members)[:_MAX_ROWS] for members in classes]
    weights = [np.full(len(some), len(members) / len(some)) for some, members in zip(kept, classes, strict=True)]
    return np.concatenate(kept), np.concatenate(weights)

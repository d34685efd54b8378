"""The account model's training rows: labelled accounts, and the authors of labelled submissions."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from chaffwall.classifiers.accounts.model import AccountModel, can_learn
from chaffwall.classifiers.accounts.standing import AccountStanding
from chaffwall.classifiers.item import Item, Profile
from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.training.copies import group_folds, pick

_FOLDS = 3


@dataclass(frozen=True, slots=True)
class AccountRows:
    """One row an account. The labelled accounts come first, in the order given."""

    profiles: list[Profile]
    is_spam: Flags
    seen: Flags
    of_item: NDArray[np.intp]  # each submission's row, or -1

    @classmethod
    def gather(
        cls,
        items: Sequence[Item],
        is_spam: Flags,
        seen: Flags,
        profiles: Sequence[Profile] = (),
        profile_is_spam: Sequence[bool] = (),
        profile_seen: Sequence[bool] = (),
    ) -> Self:
        """An author counts as most of their submissions do, with their latest profile, unless labelled outright."""
        rows = list(profiles)
        labelled = {frozenset(profile.items()): row for row, profile in enumerate(profiles)}
        authors: dict[Hashable, int] = {}
        of_item = np.full(len(items), -1)
        for place in reversed(range(len(items))):
            if profile := items[place].profile:
                fields = frozenset(profile.items())
                author = items[place].account or place
                of_item[place] = row = authors.setdefault(author, labelled.get(fields, len(rows)))
                if row == len(rows):
                    rows.append(profile)
        known = of_item >= 0
        spam, ham, met = (
            np.bincount(of_item[known & flags], minlength=len(rows)) for flags in (is_spam, ~is_spam, seen)
        )
        rows_spam, rows_seen = AccountStanding(spam, ham).is_suspect, met > 0
        rows_spam[: len(profiles)] = profile_is_spam
        rows_seen[: len(profiles)] |= np.array(profile_seen, bool)
        return cls(rows, rows_spam, rows_seen, of_item)

    def fit(self, kept: Flags, *, seed: int) -> tuple[AccountModel | None, Floats]:
        """A model of the kept rows if they are enough, and each row's risk from a model that had not seen it."""
        risks = np.full(len(self.profiles), np.nan)
        model = self._fit(kept, seed)
        if model is not None:
            folds = group_folds(np.arange(len(kept)), self.is_spam, _FOLDS, seed)
            trials = Parallel()(delayed(self._fit)(kept & (folds != fold), seed) for fold in range(_FOLDS))
            for fold, trial in enumerate(trials):
                if trial is not None:
                    risks[folds == fold] = trial.assess(pick(self.profiles, np.flatnonzero(folds == fold)))[0]
        return model, risks

    def by_item(self, risks: Floats) -> Floats:
        return np.append(risks, np.nan)[self.of_item]

    def _fit(self, rows: Flags, seed: int) -> AccountModel | None:
        profiles = pick(self.profiles, np.flatnonzero(rows))
        if not profiles or not can_learn(profiles, self.is_spam[rows]):
            return None
        return AccountModel.fit(profiles, self.is_spam[rows], seed=seed)

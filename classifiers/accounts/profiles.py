"""Profiles as a table of numbers. The fields are the site's own, so the columns are learnt from its profiles."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.item import Profile

MAX_NUMBERS = 60
MAX_CHOICES = 40
MAX_COMPARED = 6  # counts that are also taken in pairs, as followers are against following
MIN_SEEN = 3
_LARGEST = 1e18
_DATE = re.compile(r"(\d{4})-(\d\d)(?:-(\d\d)(?:[T ].*)?)?", re.ASCII)
_EPOCH = date(1970, 1, 1)
_FLAGS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


@dataclass(frozen=True, slots=True)
class ProfileColumns:
    """Numbers and flags, then dates, then common values of text fields, then ratios of counts. NaN is missing."""

    numbers: tuple[str, ...]
    dates: tuple[str, ...]
    choices: tuple[tuple[str, str], ...]
    ratios: tuple[tuple[int, int], ...]  # positions in `numbers`
    fields: tuple[tuple[str, ...], ...] = field(init=False, repr=False)  # those behind each column
    _pairs: NDArray[np.intp] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        plain = [(name,) for name in (*self.numbers, *self.dates, *(name for name, _ in self.choices))]
        compared = [(self.numbers[first], self.numbers[second]) for first, second in self.ratios]
        object.__setattr__(self, "fields", (*plain, *compared))
        object.__setattr__(self, "_pairs", np.array(self.ratios, np.intp).reshape(-1, 2).T)

    @classmethod
    def fit(cls, profiles: Sequence[Profile | None], owners: Sequence[str | None] = ()) -> Self:
        """A model keeps its choices as text. With `owners`, one author's many reviews cannot make a value common."""
        values: dict[str, list[bool | float | str]] = {}
        for profile in profiles:
            for name, value in (profile or {}).items():
                if value is not None and value != "":
                    values.setdefault(name, []).append(value)
        numbers: dict[str, float] = {}  # and how widely each ranges
        dates: list[str] = []
        choices: Counter[tuple[str, str]] = Counter()
        owned = list(zip(owners or [None] * len(profiles), profiles, strict=True))
        for name, seen in sorted(values.items(), key=lambda entry: (-len(entry[1]), entry[0])):
            if len(seen) < MIN_SEEN or len(numbers) + len(dates) == MAX_NUMBERS:
                break
            amounts = np.array([_number(value) for value in seen])
            if np.isfinite(amounts).mean() > 0.5:
                numbers[name] = float(np.nanstd(np.log1p(amounts))) if _are_counts(amounts) else 0.0
            elif np.isfinite([_day(value) for value in seen]).mean() > 0.5:
                dates.append(name)
            else:
                held = {
                    (owner or row, _choice(profile[name]))
                    for row, (owner, profile) in enumerate(owned)
                    if profile and profile.get(name) not in (None, "")
                }
                choices.update((name, choice) for _, choice in held)
        spreads = list(numbers.values())
        compared = sorted((at for at, spread in enumerate(spreads) if spread), key=lambda at: -spreads[at])
        common = sorted((choice for choice, n in choices.items() if n >= MIN_SEEN), key=lambda c: (-choices[c], c))
        ratios = combinations(sorted(compared[:MAX_COMPARED]), 2)
        return cls(tuple(numbers), tuple(dates), tuple(common[:MAX_CHOICES]), tuple(ratios))

    def encode(self, profiles: Sequence[Profile | None], *, at: Sequence[float | None] = ()) -> NDArray[np.float64]:
        """Amounts go on a logarithmic scale. With the times `at`, a date becomes its age at that time."""
        table = np.full((len(profiles), len(self.fields)), np.nan)
        present = [row for row, profile in enumerate(profiles) if profile]
        if not present or not self.fields:
            return table
        counted, dated = len(self.numbers), len(self.numbers) + len(self.dates)
        plain = dated + len(self.choices)
        table[present, :plain] = [self._read(profile) for profile in profiles if profile]
        if at and self.dates:
            table[:, counted:dated] = np.array(at, np.float64)[:, None] / DAY - table[:, counted:dated]
        amounts = table[:, : dated if at else counted]
        np.copysign(np.log1p(np.abs(amounts)), amounts, out=amounts)
        table[:, plain:] = table[:, self._pairs[0]] - table[:, self._pairs[1]]
        return table

    def _read(self, profile: Profile) -> list[float]:
        row = [_number(profile.get(name)) for name in self.numbers]
        row += [_day(profile.get(name)) for name in self.dates]
        for name, choice in self.choices:
            value = profile.get(name)
            row.append(math.nan if value is None or value == "" else float(_choice(value) == choice))
        return row

    def by_field(self) -> tuple[list[str], NDArray[np.float64]]:
        """The fields' names, and the share of each column (a row) that belongs to each field (a column)."""
        names = list(dict.fromkeys(name for behind in self.fields for name in behind))
        return names, np.array([[behind.count(name) / len(behind) for name in names] for behind in self.fields])


def _are_counts(amounts: NDArray[np.float64]) -> bool:
    return bool(np.nanmin(amounts) >= 0 and np.nanmax(amounts) > 1)


def quote_field(name: str, profile: Profile | None) -> str:
    value = (profile or {}).get(name)
    if value is None or value == "":
        return f"{name:.40} not given"
    if isinstance(value, bool):
        return f"{name:.40} {'yes' if value else 'no'}"
    return f"{name:.40} {value:.6g}" if isinstance(value, float) else f"{name:.40} {value!s:.40}"


def _choice(value: object) -> str:
    return str(value).strip().casefold()


def _number(value: bool | float | str | None) -> float:
    """Forms and spreadsheets send numbers and flags as text."""
    if value is None:
        return math.nan
    if not isinstance(value, str):
        return value
    try:
        number = float(value)
    except ValueError:
        return _FLAGS.get(_choice(value), math.nan)
    return number if abs(number) <= _LARGEST else math.nan


@lru_cache(maxsize=1024)
def _day(value: bool | float | str | None) -> float:
    """Days from 1970 to an ISO 8601 month, date or time."""
    match = _DATE.fullmatch(value.strip()) if isinstance(value, str) else None
    try:
        return (date(*map(int, match.groups("1"))) - _EPOCH).days if match else math.nan
    except ValueError:
        return math.nan


def typical_values(table: NDArray[np.float64], is_spam: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Each column's median among honest rows, so that silence is never held against anyone."""
    known = [column[~np.isnan(column)] for column in table[~is_spam].T]
    return np.array([np.median(values) if len(values) else 0.0 for values in known])

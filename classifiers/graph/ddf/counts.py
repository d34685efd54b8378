"""Counts of what each account did, shared by the features and the seed rules."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.review_graph import ReviewGraph


class Calendar(NamedTuple):
    """Per account; all zero for an account with no dated review."""

    active_days: Indices
    busiest_day: NDArray[np.int64]  # reviews on it
    streak: NDArray[np.int64]  # the most consecutive days with a review
    streak_start: NDArray[np.int64]


def calendar(graph: ReviewGraph) -> Calendar:
    dated = np.isfinite(graph.day)
    account, day, reviews = distinct_pairs(graph.account[dated], graph.day[dated].astype(np.int64))
    starts = np.flatnonzero((np.diff(account, prepend=-1) != 0) | (np.diff(day, prepend=0) != 1))
    lengths = np.diff(starts, append=len(day))
    busiest, streak, streak_start = np.zeros((3, graph.n_accounts), np.int64)
    np.maximum.at(busiest, account, reviews)
    np.maximum.at(streak, account[starts], lengths)
    longest = starts[lengths == streak[account[starts]]]
    streak_start[account[longest]] = day[longest]
    return Calendar(np.bincount(account, minlength=graph.n_accounts), busiest, streak, streak_start)


def distinct_pairs(
    first: NDArray[np.integer[Any]], second: NDArray[np.integer[Any]]
) -> tuple[NDArray[np.int64], NDArray[np.int64], Indices]:
    """The distinct (first, second) pairs in order, and how often each occurs."""
    lowest = int(second.min(initial=0))
    span = int(second.max(initial=0)) - lowest + 1
    keys, counts = np.unique(first.astype(np.int64) * span + (second - lowest), return_counts=True)
    return keys // span, keys % span + lowest, counts


def count_distinct(account: NDArray[np.int32], values: Iterable[str | None], n_accounts: int) -> Indices:
    """How many different values each account's reviews carry, blanks aside."""
    numbers: dict[str, int] = {}
    codes = np.fromiter((numbers.setdefault(value, len(numbers)) if value else -1 for value in values), np.int64)
    given = codes >= 0
    return np.bincount(distinct_pairs(account[given], codes[given])[0], minlength=n_accounts)

"""How suspicious each account, product and review looks on its own (Rayana and Akoglu, KDD 2015).

A feature that needs a missing rating or date is left out for that entity. An account with no feature at all is
judged by its number of reviews, which is what its rating and gap entropies mostly measure.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.graph.grouping import Indices, group_mean
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scaling import unit
from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.ratings import is_extreme, is_praise, is_scorn, stars_of

BURST_DAYS = 28
EARLY_DAYS = 65
DEVIANT_STARS = 0.63 * 4
GAP_BIN = np.repeat(np.arange(6), [1, 1, 3, 3, 6, 19])  # by days between reviews; longer gaps are dropped


@dataclass(frozen=True)
class Priors:
    """Suspicion between 0 and 1."""

    account: Floats
    product: Floats
    review: Floats

    @classmethod
    def of(cls, graph: ReviewGraph) -> Self:
        """The priors as the detectors take them, each kind stretched over 0 to 1."""
        raw = cls.unscaled(graph)
        return cls(*(unit(prior, if_constant=0.5) for prior in (raw.account, raw.product, raw.review)))

    @classmethod
    def unscaled(cls, graph: ReviewGraph) -> Self:
        deviation = graph.stars_off
        account_tails, first_day, last_day = _history(graph, graph.account, graph.n_accounts, deviation)
        product_tails, launch_day, _ = _history(graph, graph.product, graph.n_products, deviation)

        account_tails.append(_high(np.maximum(0, 1 - (last_day - first_day) / BURST_DAYS)))
        if (bare := np.isnan(account_tails).all(axis=0)).any():
            account_tails.append(np.where(bare, _low(graph.account_degree.astype(float)), np.nan))

        age = graph.day - launch_day[graph.product]
        review_tails = [
            _high(deviation),
            _flagged(is_extreme(graph.stars), known=~np.isnan(graph.stars)),
            _flagged(deviation > DEVIANT_STARS, known=~np.isnan(deviation)),
            _flagged(age <= EARLY_DAYS, known=~np.isnan(age)),
            _flagged(graph.account_degree[graph.account] == 1, known=np.ones(len(graph), bool)),
        ]
        return cls(_suspicion(account_tails), _suspicion(product_tails), _suspicion(review_tails))


def _history(
    graph: ReviewGraph, owner: NDArray[np.int32], n: int, deviation: Floats
) -> tuple[list[Floats], Floats, Floats]:
    """The features of both accounts and products, as tails (small is suspicious); then the first and last days."""
    rated = ~np.isnan(graph.stars)
    rater, stars = owner[rated].astype(np.intp), graph.stars[rated]
    star_entropy = _entropy(rater, stars_of(stars) - 1, n)
    star_entropy[np.bincount(rater, minlength=n) == 0] = np.nan

    dated = ~np.isnan(graph.day)
    who, day = _in_time_order(owner[dated], graph.day[dated])
    opens = np.diff(who, prepend=-1) != 0
    closes = np.roll(opens, -1)
    first_day, last_day, busiest_day = np.full((3, n), np.nan)
    first_day[who[opens]], last_day[who[closes]] = day[opens], day[closes]

    gap = np.diff(day, prepend=0)
    day_starts = np.flatnonzero(opens | (gap != 0))
    day_counts = np.diff(day_starts, append=len(day))
    busiest_day[who[opens]] = np.maximum.reduceat(day_counts, np.flatnonzero(opens[day_starts]))

    short = ~opens & (gap < len(GAP_BIN))
    gap_entropy = _entropy(who[short], GAP_BIN[gap[short]], n)
    gap_entropy[np.isnan(first_day)] = np.nan

    tails = [
        _high(busiest_day),
        _high(group_mean(rater, is_praise(stars), n)),
        _high(group_mean(rater, is_scorn(stars), n)),
        _high(group_mean(rater, deviation[rated], n)),
        _low(star_entropy),
        _low(gap_entropy),
    ]
    return tails, first_day, last_day


def _in_time_order(owner: NDArray[np.int32], day: Floats) -> tuple[Indices, Indices]:
    # Sorting one packed key is several times quicker than sorting by two.
    earliest = int(day.min(initial=0))
    keys = np.sort(owner.astype(np.intp) << 32 | (day.astype(np.intp) - earliest))
    return keys >> 32, (keys & 0xFFFFFFFF) + earliest


def _entropy(owner: Indices, bins: Indices, n: int) -> Floats:
    counts = np.bincount(bins * n + owner)
    filled = np.flatnonzero(counts)
    whose = filled % n
    share = counts[filled] / np.bincount(owner, minlength=n)[whose]
    return np.bincount(whose, -share * np.log2(share), n).astype(float)


def _low(values: Floats) -> Floats:
    """The share of entities with a value no larger. Rounding keeps ties that summation order would split."""
    known = ~np.isnan(values)
    tails = np.full(len(values), np.nan)
    _, rank, counts = np.unique(values[known].round(12), return_inverse=True, return_counts=True)
    tails[known] = (counts.cumsum() / len(rank))[rank]
    return tails


def _high(values: Floats) -> Floats:
    """The share of entities with a value no smaller, leaving out the entity itself."""
    return _low(-values) - 1 / max(1, int(np.count_nonzero(~np.isnan(values))))


def _flagged(flag: Flags, *, known: Flags) -> Floats:
    """`_high` for a feature that is 0 or 1, without the sort."""
    n = max(1, int(np.count_nonzero(known)))
    return np.where(known, np.where(flag, np.count_nonzero(flag) - 1, n - 1) / n, np.nan)


def _suspicion(tails: list[Floats]) -> Floats:
    squares = sum(np.fmax(tail * tail, 0) for tail in tails)
    known = sum(~np.isnan(tail) for tail in tails)
    return np.where(known, np.clip(1 - np.sqrt(squares / np.maximum(known, 1)), 0.001, 0.999), 0.5)

"""Bursts in hindsight: the rule that holds arriving reviews, applied to history, where the burst detector agrees.

Hindsight adds the burst's first reviews, which arrived before there was anything to see.
"""

from collections.abc import Sequence

import numpy as np

from chaffwall.classifiers.activity import RECENT, Activity
from chaffwall.classifiers.graph.arrival.burst import QUIET_PACE, Burst, find_burst
from chaffwall.classifiers.graph.grouping import group_min
from chaffwall.classifiers.graph.review_graph import Floats, Indices, ReviewGraph
from chaffwall.classifiers.item import Item

LEAST_DETECTOR_SCORE = 0.3


def usual_pace(graph: ReviewGraph, products: Indices, days: Floats) -> Floats:
    """Each product's reviews a day in the second quietest of the four weeks up to its day: no burst moves it."""
    dated = np.isfinite(graph.day)
    keys = np.sort((graph.product[dated].astype(np.int64) << 32) + graph.day[dated].astype(np.int64))
    edges = ((products.astype(np.int64) << 32) + days.astype(np.int64))[:, None] - np.arange(28, -1, -7)
    return np.asarray(np.sort(np.diff(np.searchsorted(keys, edges, side="right")))[:, 1] / 7)


def find_bursts(items: Sequence[Item], graph: ReviewGraph, detector: Floats | None) -> dict[int, Burst]:
    """By review, the largest burst that it is part of."""
    if detector is None:
        return {}
    notable = np.flatnonzero(detector >= LEAST_DETECTOR_SCORE)
    if not len(notable):
        return {}
    paces = usual_pace(graph, graph.product[notable].astype(np.intp), graph.day[notable])
    pace_at = dict(zip(notable[paces <= QUIET_PACE].tolist(), paces[paces <= QUIET_PACE].tolist(), strict=True))
    reviews = np.flatnonzero(np.isin(graph.product, graph.product[list(pace_at)]) & np.isfinite(graph.day))
    times = np.array([items[review].created_at for review in reviews.tolist()], np.float64)
    order = np.lexsort((times, graph.product[reviews]))
    reviews, times = reviews[order], times[order]
    starts = np.searchsorted(graph.product[reviews], graph.product[reviews])
    stars = np.nan_to_num(np.floor(graph.stars[reviews] + 0.5)).astype(np.intp)
    tallies = np.cumsum(np.append(0, stars)[:, None] == np.arange(1, 6), axis=0)  # of the reviews before each
    first_day = group_min(graph.account, graph.day, graph.n_accounts)
    debuts = graph.day[reviews] == first_day[graph.account[reviews]]

    bursts: dict[int, Burst] = {}
    for place in np.flatnonzero(np.isin(reviews, list(pace_at))).tolist():
        start, review = int(starts[place]), int(reviews[place])
        recent = slice(max(start, place - RECENT), place)
        columns = (column[recent].tolist() for column in (times, stars, debuts))
        arrival = Item(
            rating=items[review].rating,
            verified=items[review].verified,
            account=items[review].account,
            created_at=float(times[place]),
            account_activity=Activity(int(not debuts[place])),
            product_activity=Activity(
                place - start, (tallies[place] - tallies[start]).tolist(), float(times[start]), *columns
            ),
        )
        if (burst := find_burst(arrival, pace_at[review])) is None:
            continue
        so_far = slice(recent.start, place + 1)
        on_its_side = stars[so_far] > 3 if burst.positive else (stars[so_far] > 0) & (stars[so_far] < 3)
        allies = reviews[so_far][on_its_side & (times[place] - times[so_far] < burst.window)][-burst.reviews :]
        for ally in allies.tolist():
            excused = items[ally].verified and not items[review].verified  # it takes a run to hold one
            if ally in pace_at and not excused and (ally not in bursts or bursts[ally].reviews < burst.reviews):
                bursts[ally] = burst
    return bursts

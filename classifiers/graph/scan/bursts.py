"""Bursts in hindsight: the rule that holds arriving reviews, applied to history, where the burst detector agrees.

Hindsight adds the burst's first reviews, which arrived before there was anything to see.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from chaffwall.classifiers.activity import NO_ACTIVITY, RECENT, Activity
from chaffwall.classifiers.graph.arrival.burst import QUIET_PACE, Burst, find_burst
from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.probability import Floats
from chaffwall.classifiers.ratings import is_praise, is_scorn

LEAST_DETECTOR_SCORE = 0.3


def usual_pace(graph: ReviewGraph, products: Indices, days: Floats) -> Floats:
    """Each product's reviews a day in the second quietest of the four weeks up to its day: no burst moves it."""
    dated = np.isfinite(graph.day)
    keys = np.sort((graph.product[dated].astype(np.int64) << 32) + graph.day[dated].astype(np.int64))
    edges = ((products.astype(np.int64) << 32) + days.astype(np.int64))[:, None] - np.arange(28, -1, -7)
    return np.asarray(np.sort(np.diff(np.searchsorted(keys, edges, side="right")))[:, 1] / 7)


def find_bursts(items: Sequence[Item], graph: ReviewGraph, detector: Floats | None) -> dict[int, Burst]:
    """By review, the largest burst that it is part of."""
    notable = np.flatnonzero(False if detector is None else detector >= LEAST_DETECTOR_SCORE)
    paces = usual_pace(graph, graph.product[notable].astype(np.intp), graph.day[notable])
    pace_at = dict(zip(notable[paces <= QUIET_PACE].tolist(), paces[paces <= QUIET_PACE].tolist(), strict=True))
    reviews = np.flatnonzero(np.isin(graph.product, graph.product[list(pace_at)]) & np.isfinite(graph.day))
    debuts = graph.day == graph.account_first_day[graph.account]
    bursts: dict[int, Burst] = {}
    in_order = sorted(reviews.tolist(), key=lambda review: (graph.product[review], items[review].created_at))
    for _, own in groupby(in_order, graph.product.__getitem__):
        activity, latest = NO_ACTIVITY, deque[int](maxlen=RECENT + 1)
        for review in own:
            item, debut = items[review], bool(debuts[review])
            arrival = replace(item, account_activity=Activity(int(not debut)), product_activity=activity)
            activity = activity.after(item.rating, item.created_at, debut=debut)
            latest.append(review)
            if review not in pace_at or (burst := find_burst(arrival, pace_at[review])) is None:
                continue
            on_side, since = is_praise if burst.positive else is_scorn, (item.created_at or 0) - burst.window
            allies = [ally for ally in latest if on_side(graph.stars[ally]) and (items[ally].created_at or 0) > since]
            for ally in allies[-burst.reviews :]:
                excused = items[ally].verified and not item.verified  # it takes a run to hold one
                if ally in pace_at and not excused and (ally not in bursts or bursts[ally].reviews < burst.reviews):
                    bursts[ally] = burst
    return bursts

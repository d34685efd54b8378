"""The rules that pick a few accounts whose fraud is plain."""

from collections.abc import Sequence

import numpy as np

from chaffwall.classifiers.graph.ddf.counts import calendar, count_distinct
from chaffwall.classifiers.graph.ddf.settings import DdfSettings
from chaffwall.classifiers.graph.ddf.simhash import fingerprints, has_near_copy, long_words
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.ratings import is_extreme

_MONTH = 31  # the paper's period; over years, anyone gets through twenty browsers


def find_seeds(items: Sequence[Item], graph: ReviewGraph, settings: DdfSettings) -> dict[int, str]:
    """The seeds, each with its evidence in words. Only the items of accounts with a long streak are read."""
    days = calendar(graph)
    streak, since = days.streak[graph.account], graph.day - days.streak_start[graph.account]
    rows = np.flatnonzero((streak >= settings.consecutive_days) & (since >= 0) & (since < streak.clip(_MONTH)))
    if not len(rows):
        return {}
    account, stars, n = graph.account[rows], graph.stars[rows], graph.n_accounts
    rated = np.bincount(account, np.isfinite(stars), n)
    one_sided = np.bincount(account, is_extreme(stars), n) >= settings.extreme_share * rated
    reviews = [items[row] for row in rows.tolist()]
    devices = count_distinct(account, (review.device for review in reviews), n)
    seeds = {}
    if settings.copies is not None:
        prints = fingerprints(long_words(review.content) for review in reviews)
        copies = np.bincount(account[has_near_copy(prints)], minlength=n)
        for seed in np.flatnonzero(one_sided & (copies >= settings.copies)).tolist():
            seeds[seed] = f"Posted on {days.streak[seed]} days in a row, and {copies[seed]} reviews are near copies"
    for seed in np.flatnonzero(one_sided & (devices >= settings.devices)).tolist():
        seeds[seed] = f"Posted on {days.streak[seed]} days in a row, and from {devices[seed]} devices"
    return seeds

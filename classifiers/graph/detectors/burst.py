"""Burst: like-minded reviews that land on a product much faster than in the months around.

Praise, blame and the rest are counted apart, so a complaint that arrives amid bought praise is not blamed for it.
A rush over the whole site, such as a sale or an import, raises what is expected of every product.
"""

import numpy as np

from chaffwall.classifiers.graph.grouping import Indices, ranges
from chaffwall.classifiers.graph.priors import Priors
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scaling import absolute_score, binomial_surprise
from chaffwall.classifiers.probability import Floats
from chaffwall.classifiers.ratings import is_praise, is_scorn

WINDOW_DAYS = (1, 2, 4, 8, 16, 32)
SURROUNDING_DAYS = 180
HALF_SCORE_SURPRISE = 20.0
OVERDISPERSION = 0.1  # real traffic varies more than chance, the more so on a busy product
WIDENING_LOSS = 0.8  # a wider window must keep this share of the surprise of a burst inside it
QUIET_SITE_REVIEWS = 30  # fewer reviews than this say little about the site's rhythm


def score(graph: ReviewGraph, priors: Priors) -> Floats | None:
    dated = ~np.isnan(graph.day)
    if not dated.any() or np.ptp(graph.day[dated]) == 0:
        return None
    day = (graph.day[dated] - graph.day[dated].min()).astype(np.intp)
    stars = graph.stars[dated]
    stream = graph.product[dated].astype(np.intp) * 3 + is_praise(stars) + 2 * is_scorn(stars)
    surprise = np.zeros(len(graph))
    surprise[dated] = _surprise(stream, day)
    return absolute_score(surprise, half_at=HALF_SCORE_SURPRISE)


def _surprise(stream: Indices, day: Indices) -> Floats:
    """For each review, the surprise of the most surprising window that holds it."""
    site_before = np.concatenate([[0], np.bincount(day).cumsum()])
    n_days = len(site_before) - 1
    # A cell is one stream on one day. The gap between streams is wider than any window.
    cells, cell_of, counts = np.unique(stream << 32 | day, return_inverse=True, return_counts=True)
    before = np.concatenate([[0], counts.cumsum()])
    today = cells & 0xFFFFFFFF
    since, until = np.maximum(today - SURROUNDING_DAYS, 0), np.minimum(today + SURROUNDING_DAYS, n_days)
    around = before[cells.searchsorted(cells - today + until)] - before[cells.searchsorted(cells - today + since)]
    others_around = site_before[until] - site_before[since] - around

    best = np.zeros(len(cells))
    for width in WINDOW_DAYS:
        stop = cells.searchsorted(cells + width)
        inside = before[stop] - before[:-1]
        first = np.flatnonzero(inside > 1)
        stop, inside, end = stop[first], inside[first], np.minimum(today[first] + width, n_days)
        by_calendar = (end - today[first]) / (until - since)[first]
        others_inside = site_before[end] - site_before[today[first]] - inside
        chance = np.maximum(by_calendar, others_inside / (others_around[first] + QUIET_SITE_REVIEWS))
        # The review that opens the window is there by construction, so it is no evidence.
        trials = around[first] - 1
        surprise = binomial_surprise(inside - 1, trials, chance) / (1 + OVERDISPERSION * trials * chance)
        notable = surprise > 1
        _spread(best, first[notable], stop[notable], surprise[notable])
    return best[cell_of]


def _spread(best: Floats, first: Indices, stop: Indices, surprise: Floats) -> None:
    """Raise the cells of each window to its surprise, unless the window only pads a sharper burst."""
    lengths = stop - first
    cells, window = ranges(first, stop)
    stands = surprise >= WIDENING_LOSS * np.maximum.reduceat(best[cells], lengths.cumsum() - lengths)
    np.maximum.at(best, cells, (surprise * stands)[window])

"""Where to look for rings: accounts that several others keep turning up next to.

A review meets only its nearest neighbours in its product's time line, and accounts are taken a batch at a time, so the
work is linear in the reviews and the memory is constant, however large a product is.
"""

from collections.abc import Iterator

import numpy as np

from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.rings.timelines import Timelines
from chaffwall.classifiers.probability import Floats

NEIGHBOURS = 12  # on each side
BATCH_REVIEWS = 20_000
FEWEST_PARTNERS, MOST_PARTNERS = 2, 7

_STEPS = np.concatenate([np.arange(-NEIGHBOURS, 0), np.arange(1, NEIGHBOURS + 1)])


def find_seeds(lines: Timelines, around: Indices | None = None) -> Iterator[Indices]:
    """Small groups, the most surprising first. Each is an account followed by its partners."""
    regulars = np.flatnonzero(lines.account_size >= 2)
    if around is not None:
        regulars = np.intersect1d(regulars, around)
    # One-review accounts can meet nobody twice, and would only keep the others apart.
    places = np.flatnonzero(lines.account_size[lines.account] >= 2)
    if not len(regulars):
        return
    batch = np.cumsum(lines.account_size[regulars]) // BATCH_REVIEWS
    found = [_partners(lines, places, part) for part in np.split(regulars, np.flatnonzero(np.diff(batch)) + 1)]
    account, partner, surprise = (np.concatenate(column) for column in zip(*found, strict=True))
    accounts, starts, counts = np.unique(account, return_index=True, return_counts=True)
    strength = np.bincount(account, surprise)[accounts]
    for index in np.argsort(-strength, kind="stable"):
        if counts[index] >= FEWEST_PARTNERS:
            yield np.append(accounts[index], partner[starts[index] : starts[index] + counts[index]])


def _partners(lines: Timelines, places: Indices, accounts: Indices) -> tuple[Indices, Indices, Floats]:
    """For each account, those whom it met most surprisingly on two products or more."""
    own = lines.places_of(accounts)
    near = np.searchsorted(places, own)[:, None] + _STEPS
    other = places[near.clip(0, len(places) - 1)]
    row, column = np.nonzero((near >= 0) & (near < len(places)) & (lines.product[other] == lines.product[own, None]))
    own, other = own[row], other[row, column]
    pair = lines.account[own].astype(np.int64) * len(lines.account_size) + lines.account[other]
    order = np.argsort(pair)
    repeated = np.diff(pair[order]) == 0
    order = order[np.append(repeated, False) | np.append(False, repeated)] if len(order) else order
    own, other = own[order], other[order]
    pairs, which, meetings = np.unique(pair[order], return_inverse=True, return_counts=True)
    account, partner = np.divmod(pairs, len(lines.account_size))

    # How many of the product's reviews come this close: the geometric mean of the count and of the site's pace.
    days = np.sort([lines.day[own], lines.day[other]], axis=0).astype(np.int64)
    size = lines.product_size[lines.product[own]]
    paced = size * lines.site_reviews(days[0] - 1, days[1] + 1) / len(lines)
    as_close = np.minimum(2 * np.sqrt(np.abs(own - other) * paced), size)
    chance = lines.account_size[account] * lines.account_size[partner] / len(lines)
    surprise = meetings * (np.log(meetings / chance) - 1) - np.bincount(which, np.log(as_close), len(pairs))
    surprise -= min(np.log(len(lines) / 400) * 1.5, 5.0)  # the smaller the site, the less can any pair stand out

    best = np.flatnonzero(surprise > 0)
    best = best[np.lexsort((-surprise[best], account[best]))]
    best = best[np.arange(len(best)) - np.searchsorted(account[best], account[best]) < MOST_PARTNERS]
    return account[best], partner[best], surprise[best]

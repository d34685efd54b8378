"""From a seed to a block: the targets that best explain the members, then the members that best explain the targets.

Growth does not choose targets by their ratings, so that the test can ask afterwards whether the members agree.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln

from chaffwall.classifiers.graph.grouping import Indices, ranges
from chaffwall.classifiers.graph.rings.timelines import NEGATIVE, POSITIVE, UNRATED, Timelines
from chaffwall.classifiers.probability import Floats

WIDTHS = np.array([1, 3, 7, 14, 30, 60, 120, 240, 480, 1_000_000])  # days
WINDOW_COST = float(np.log(len(WIDTHS)))
BLIND_DAYS = 60  # a site whose reviews span less says too little about timing
WIDEST_SHARE = 0.7  # of a product's reviews: a wider window is no campaign
PRIOR_REVIEWS = 5  # the weight of the site's calendar against a product's own
MOST_IN_WINDOW = 3_000
MOST_MEMBERS = 2_000
THINNEST_TARGET = 0.35  # of a usual target's members; camouflage is spread more thinly than that
LEAST_REACH = 14  # days on each side of a window in which members are sought
ROUNDS, HOPEFUL_ROUNDS = 9, 2
DISSENT = 0.04  # how often a member is expected to rate against the ring
COVERAGE_WEIGHT = 8  # how alike members are in the share of targets that they review
TASTE = 2.0  # how much likelier an honest reviewer of one target is to review another


@dataclass(frozen=True)
class Block:
    """Members and their targets. Each target has its own window, as a ring may take them one after another."""

    members: Indices
    products: Indices
    first: Indices
    last: Indices
    share: Floats  # the chance that an honest review of the product falls in its window
    gain: Floats  # nats
    places: Indices  # the members' reviews in the windows
    target: Indices  # for each place, an index into `products`

    def side_counts(self, lines: Timelines) -> Indices:
        """Reviews by target and by side."""
        return np.bincount(self.target * 4 + lines.side[self.places], minlength=4 * len(self.products)).reshape(-1, 4)

    def sides(self, lines: Timelines) -> Indices:
        counts = self.side_counts(lines)
        return np.where(counts[:, NEGATIVE] > counts[:, POSITIVE], NEGATIVE, POSITIVE)

    def agreeing(self, lines: Timelines) -> Indices:
        """For each target, how many of the members' reviews take its side."""
        return self.side_counts(lines)[np.arange(len(self.products)), self.sides(lines)]


def is_blind(lines: Timelines) -> bool:
    return lines.n_days < BLIND_DAYS


def grow(lines: Timelines, seed: Indices) -> Iterator[Block | None]:
    """Each round's block, so that the caller can stop early. The last is the result, and may be `None`."""
    members = np.sort(seed)
    for number in range(ROUNDS):
        hopeful = number < HOPEFUL_ROUNDS
        block = choose_targets(lines, members, hopeful=hopeful) if 3 <= len(members) <= MOST_MEMBERS else None
        yield block
        if block is None:
            return
        members = choose_members(lines, block)
        if not hopeful and np.array_equal(members, block.members):
            return


def sittings(lines: Timelines, places: Indices) -> int:
    """People review several purchases at one sitting, and then the date is one coincidence, not several."""
    return len(np.unique(lines.account[places].astype(np.int64) * lines.n_days + lines.day[places]))


def choose_targets(lines: Timelines, members: Indices, *, hopeful: bool = False) -> Block | None:
    """The products, each in its best window, on which the members gain more than naming the product costs.

    A seed is a small part of its ring, whose other members look like a rush of honest reviews. So a `hopeful` choice
    judges timing by the site's calendar alone.
    """
    everywhere = np.sort(lines.places_of(members))
    _, which, counts = np.unique(lines.product[everywhere], return_inverse=True, return_counts=True)
    shared = counts[which] >= 2
    places, by_members = everywhere[shared], counts[which][shared, None]
    if len(places) < 4:
        return None

    # One candidate window for each review that could open it and each width.
    key, day = lines.key[places], lines.day[places].astype(np.int64)[:, None]
    product = lines.product[places].astype(np.int64)[:, None]
    start = np.arange(len(places))[:, None]
    end = np.searchsorted(key, key[:, None] + np.minimum(WIDTHS, lines.n_days - day))
    count = end - start
    latest = day[end - 1, 0]
    margin = (latest - day) // np.maximum(count - 1, 1)  # reviews fall short of their window's ends by about one gap
    first, last = day - margin, latest + margin
    low, high = lines.bounds(product, first, last)
    own_days = np.sort(lines.day[everywhere])
    own = np.searchsorted(own_days, last, side="right") - np.searchsorted(own_days, first)
    site_share = (lines.site_reviews(first, last) - own + 1) / (len(lines) - len(everywhere) + 1)
    size = lines.product_size[product]
    share = site_share
    if not hopeful:
        by_product = (high - low - count + PRIOR_REVIEWS * site_share) / (size - by_members + PRIOR_REVIEWS)
        share = by_product.clip(site_share, 1)

    expected = size * len(everywhere) / len(lines)
    timing = sittings(lines, places) / len(places) * (count - 1) * -np.log(share)
    gain = count * (np.log(count / expected) - 1) + expected * share + timing
    gain[(count < 2) | (count < expected * share) | (high - low > MOST_IN_WINDOW)] = -np.inf
    width = gain.argmax(axis=1)
    order = np.lexsort((-gain.max(axis=1), product[:, 0]))
    row = order[np.unique(product[order, 0], return_index=True)[1]]
    best = row, width[row]

    worthwhile = gain[best] > np.log(len(lines.product_size) / 3) + WINDOW_COST
    if not is_blind(lines):
        worthwhile &= share[best] <= WIDEST_SHARE
    if worthwhile.sum() < 2:
        return None
    worthwhile &= count[best] >= THINNEST_TARGET * np.average(count[best][worthwhile], weights=gain[best][worthwhile])
    best = row[worthwhile], width[row[worthwhile]]
    inside, target = ranges(best[0], end[best])
    return Block(members, product[best[0], 0], first[best], last[best], share[best], gain[best], places[inside], target)


def choose_members(lines: Timelines, block: Block, least_log_odds: float = 0.0, fewest_targets: int = 2) -> Indices:
    """The accounts with enough targets that are likelier members than bystanders."""
    reach = np.maximum(block.last - block.first, LEAST_REACH)
    low, high = lines.bounds(block.products, block.first - reach, block.last + reach)
    places, target = ranges(low, high)
    accounts, which, hits = np.unique(lines.account[places], return_inverse=True, return_counts=True)

    day = lines.day[places]
    inside = (day >= block.first[target]) & (day <= block.last[target])
    stretch = lines.site_reviews(block.first - reach, block.last + reach) / lines.site_reviews(block.first, block.last)
    # The fewer reviews a window was drawn round, the likelier the next one falls outside it.
    astray = 1 / (np.bincount(block.target) + 1)
    timing = np.log(
        inside * ((1 - astray) / block.share)[target] + (astray / (block.share * stretch).clip(max=1))[target]
    )
    account_days = np.unique(which * lines.n_days + day) // lines.n_days
    timing = np.where(timing > 0, timing * (np.bincount(account_days) / hits)[which], timing)

    # A large ring makes its targets look popular, so its own reviews are not counted.
    popularity = (lines.product_size[block.products] - (np.bincount(block.target) - PRIOR_REVIEWS).clip(0)) / len(lines)
    size = lines.account_size[accounts]
    honest = -np.expm1(-size[which] * popularity[target])
    rating = _rating_log_ratio(lines, lines.side[places], block.sides(lines)[target])
    targets = len(block.products)
    coverage = min(len(block.places) / (len(block.members) * targets), 0.9)
    alpha, beta = COVERAGE_WEIGHT * coverage, COVERAGE_WEIGHT * (1 - coverage)
    log_odds = (
        np.log(len(block.members) / len(lines.account_size))
        + betaln(alpha + hits, beta + targets - hits)
        - betaln(alpha, beta)
        + np.bincount(which, timing + rating - np.log(honest))
        - (hits - 1) * np.log(TASTE)
    )
    return np.asarray(accounts[(hits >= fewest_targets) & (log_odds > least_log_odds)], np.int64)


def _rating_log_ratio(lines: Timelines, side: NDArray[np.int8], ring_side: Indices) -> Floats:
    usual = lines.side_share[ring_side]
    ratio = np.where(side == ring_side, (1 - DISSENT) / usual, np.minimum(DISSENT / (1 - usual), 1))
    return np.where(side == UNRATED, 0.0, np.log(ratio))

"""Whether a block that is no accident is a ring or an honest crowd.

A shop's panel of product testers, the fans of a series and the buyers at a launch also move together. But they rate
as everyone does, arrive with the product, and go on for years. The weights are judgements, in nats.
"""

import numpy as np
from scipy.special import logsumexp

from chaffwall.classifiers.graph.rings.evidence import Evidence, outsiders
from chaffwall.classifiers.graph.rings.growth import Block, is_blind
from chaffwall.classifiers.graph.rings.timelines import NEGATIVE, POSITIVE, UNRATED, Timelines
from chaffwall.classifiers.probability import Flags

RING_DISSENT = 0.01
CROWD_DISSENT = 0.7  # as a share of the site's: people who get a product free, or chose it twice, are kinder
EXTREME_SHARES = np.array([0.98, 0.8, 0.55])  # of a ring's ratings; the rest are four stars or two
NEWCOMER_DAYS = 60
LONGEST_CAMPAIGN_DAYS = 400
SERIES_DAYS, SILENCE_DAYS = 90, 180
STRONG_HINT = 3.0
CROWD_SIZE = 10
LOOSELY_KNIT = 1.5  # nats of evidence a review
SOLD_TOGETHER = -9.0  # two products may be a bundle on offer
MANY_TARGETS, MIXED_ON_PURPOSE = 6, -4.0


def intent(lines: Timelines, block: Block, evidence: Evidence) -> float:
    """Log odds of a ring against an honest crowd. Crowds are large, and often only loosely knit."""
    prior = 0.0
    if len(block.members) >= CROWD_SIZE:
        prior = -STRONG_HINT if evidence.nats < LOOSELY_KNIT * len(block.places) else -0.4
    if len(block.products) == 2:
        prior += SOLD_TOGETHER
    return prior + unanimity(lines, block) + circumstances(lines, block)


def unanimity(lines: Timelines, block: Block) -> float:
    """The log likelihood ratio of the ratings, ring against crowd.

    Any number of the least surprising targets may be camouflage, rated honestly, so the ratio is averaged over that.
    """
    counts, sides = block.side_counts(lines), block.sides(lines)
    agreeing = counts[np.arange(len(sides)), sides]
    against = counts[:, :UNRATED].sum(axis=1) - agreeing
    extreme = np.bincount(block.target, lines.extreme[block.places] & (lines.side[block.places] == sides[block.target]))
    dissent = np.where(sides == NEGATIVE, 0.5, max(CROWD_DISSENT * (1 - lines.side_share[POSITIVE]), 2 * RING_DISSENT))
    sided = agreeing * np.log((1 - RING_DISSENT) / (1 - dissent)) + against * np.log(RING_DISSENT / dissent)
    shares, usual = EXTREME_SHARES[:, None], lines.extreme_share
    ratio = sided + extreme * np.log(shares / usual) + (agreeing - extreme) * np.log((1 - shares) / (1 - usual))
    running = np.cumsum(ratio[:, np.argsort(-block.gain / counts.sum(axis=1))], axis=1)[:, min(2, len(sides) - 1) :]
    nats = float(logsumexp(running) - np.log(running.size))
    # A ring may mix its ratings on purpose. New accounts that all take on many old products are one all the same.
    return max(nats, MIXED_ON_PURPOSE) if len(sides) >= MANY_TARGETS else nats


def circumstances(lines: Timelines, block: Block) -> float:
    """What the dates add: for a ring, accounts made for the job; against one, launches and a life of years."""
    if is_blind(lines):  # then all that is left is whether they have their targets mostly to themselves
        return STRONG_HINT / 2 * bool(2 * len(block.places) >= lines.product_size[block.products].sum())
    days = lines.day[block.places]
    opened = days[np.searchsorted(block.target, np.arange(len(block.products)))]
    born = lines.day[lines.bounds(block.products, np.array(0), np.array(0))[0]]
    is_launch = (opened - born <= 30) & (born > 30) & ~_came_too_early(lines, block)
    nats = float(np.clip(np.where(is_launch, -0.8, 0.9).sum(), -STRONG_HINT, STRONG_HINT / 2))
    for_years = np.ptp(np.quantile(opened, [0.15, 0.85])) > LONGEST_CAMPAIGN_DAYS
    among_others = np.median(block.share) > 0.35  # the products' other reviewers came at the same time
    at_launches = is_launch.mean() > 0.6
    # Fans follow a series from release to release, and the first volume may be what brought them to the site.
    if is_launch.mean() > 0.75 and np.ptp(opened[is_launch]) > SERIES_DAYS and not lines.extreme[block.places].all():
        return -np.inf
    if _are_newcomers(lines, block):
        return nats + STRONG_HINT - 2 * STRONG_HINT * bool(at_launches and among_others)
    if at_launches and (for_years or among_others):
        return -np.inf  # established fans and testers may well be unanimous
    return nats - STRONG_HINT * bool(for_years)


def _came_too_early(lines: Timelines, block: Block) -> Flags:
    """By target: whether its other reviewers began only long afterwards. At a real launch they follow soon."""
    places, target = outsiders(lines, block)
    targets, first, counts = np.unique(target, return_index=True, return_counts=True)
    early = np.zeros(len(block.products), np.bool_)
    early[targets] = (counts >= 5) & (lines.day[places[first]] > block.last[targets] + SILENCE_DAYS)
    return early


def _are_newcomers(lines: Timelines, block: Block) -> bool:
    days, sizes = lines.day[block.places], lines.account_size[block.members]
    debuts = np.minimum.reduceat(lines.day[lines.places_of(block.members)], np.cumsum(sizes) - sizes)
    eve = max(int(days.min()) - NEWCOMER_DAYS, 0)
    site_has_past = lines.reviews_before[eve] >= 0.05 * len(lines)  # on a young site every account is new
    return bool(site_has_past and np.mean(debuts >= eve) >= 0.8 and np.ptp(days) <= LONGEST_CAMPAIGN_DAYS)

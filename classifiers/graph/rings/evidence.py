"""Whether chance, popularity or shared taste explains a block.

The evidence is a log likelihood ratio, ring against honest reviewing, less the nats that it takes to name the members,
the targets and their windows. That charge is the correction for having searched: if honest reviewing followed the
model, the chance that any block at all kept x nats would be about exp(-x).

In the model an account picks products by their popularity, as often as it really did. Having picked one target, it
picks the others as readily as outsiders do. Its dates follow the product's other reviews, once for each sitting.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, gammaln

from chaffwall.classifiers.graph.grouping import Indices, ranges
from chaffwall.classifiers.graph.rings.growth import WINDOW_COST, Block, is_blind, sittings
from chaffwall.classifiers.graph.rings.timelines import NEGATIVE, Timelines

FEWEST_MEMBERS, FEWEST_TARGETS = 4, 3
FEWEST_ON_A_TARGET = 2.5  # members, at the median: couples that meet here and there are no ring
LEAST_EVIDENCE = 10.0  # nats
PAIR_MEMBERS, PAIR_DAYS = 10, 60  # a ring with only two targets must be large and quick
LEAST_COVERAGE, LEAST_BLIND_COVERAGE = 0.1, 0.6  # the share of the targets that an average member reviews


@dataclass(frozen=True)
class Evidence:
    nats: float
    expected: float  # reviews that such accounts would leave in these windows by chance
    significant: bool


def weigh(lines: Timelines, block: Block) -> Evidence:
    members, targets, reviews = len(block.members), len(block.products), len(block.places)
    per_target = np.bincount(block.target)
    popularity = lines.product_size[block.products] / len(lines)
    chances = -np.expm1(-lines.account_size[lines.account[block.places]] * popularity[block.target])
    expected = float(lines.account_size[block.members].sum() * popularity @ block.share)
    overlap = betaln(reviews + 1, members * targets - reviews + 1) - np.log(chances).sum()
    overlap -= (reviews - members) * np.log(_shared_taste(lines, block))
    timing = sittings(lines, block.places) / reviews * (per_target - 1) @ -np.log(block.share)
    # Praise is the norm and proves nothing. Scorn is rare, but a bad product earns it from everyone.
    scorned = (block.agreeing(lines) - 1)[block.sides(lines) == NEGATIVE].sum()
    scorn = scorned * -np.log(_scorn_of_outsiders(lines, block))
    search = _log_choose(len(lines.account_size), members) + _log_choose(len(lines.product_size), targets)
    nats = float(overlap + timing + scorn - search - (0 if is_blind(lines) else WINDOW_COST * targets))

    coverage = reviews / (members * targets)
    is_rush_on_pair = members >= PAIR_MEMBERS and np.ptp(lines.day[block.places]) <= PAIR_DAYS and not is_blind(lines)
    significant = (
        members >= FEWEST_MEMBERS
        and (targets >= FEWEST_TARGETS or is_rush_on_pair)
        and np.median(per_target) >= FEWEST_ON_A_TARGET
        and nats >= LEAST_EVIDENCE
        and coverage >= (LEAST_BLIND_COVERAGE if is_blind(lines) else LEAST_COVERAGE)
    )
    return Evidence(nats, expected, bool(significant))


def outsiders(lines: Timelines, block: Block) -> tuple[Indices, Indices]:
    """Other accounts' reviews of the targets, in order of target and day, and the target of each."""
    places, target = ranges(*lines.bounds(block.products, np.array(0), np.array(lines.n_days)))
    outside = ~np.isin(lines.account[places], block.members)
    return places[outside], target[outside]


def _shared_taste(lines: Timelines, block: Block) -> float:
    """How many times more often than popularity explains an outsider with one target also has another.

    One imagined outsider with two targets stands for what few outsiders cannot rule out.
    """
    accounts = lines.account[outsiders(lines, block)[0]]
    hits = np.unique(accounts, return_counts=True)[1]
    seen = (hits @ (hits - 1) + 2) / (len(accounts) + 20) / max(len(block.products) - 1, 1)
    other_reviews = (lines.account_size[accounts].sum() - len(accounts) + 20) / (len(accounts) + 4)
    return max(float(seen / (other_reviews * lines.product_size[block.products].mean() / len(lines))), 1.0)


def _scorn_of_outsiders(lines: Timelines, block: Block) -> float:
    places, target = outsiders(lines, block)
    sides = lines.side[places[block.sides(lines)[target] == NEGATIVE]]
    return float((np.count_nonzero(sides == NEGATIVE) + 2) / (len(sides) + 4))


def _log_choose(total: int, chosen: int) -> float:
    return float(gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1))

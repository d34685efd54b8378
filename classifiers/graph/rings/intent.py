"""Whether a block that is no accident is a ring or an honest crowd.

A shop's panel of product testers, the fans of a series and the buyers of a bundle also move together. But they rate
as everyone does, arrive with the product, and go on for years. A logistic regression weighs those signs;
`python -m benchmarks.graph.ring_intent` fits it, on simulated rings and crowds among real reviews.
"""

from typing import NamedTuple

import numpy as np

from chaffwall.classifiers.graph.rings.evidence import outsiders
from chaffwall.classifiers.graph.rings.growth import Block, is_blind
from chaffwall.classifiers.graph.rings.timelines import NEGATIVE, POSITIVE, UNRATED, Timelines
from chaffwall.classifiers.graph.rings.unanimity import unanimity

CROWD_DISSENT = 0.7  # as a share of the site's: people who get a product free, or chose it twice, are kinder
LAUNCH_DAYS = 30  # after a product's first review; a launch's other reviewers follow within half a year


class Signs(NamedTuple):
    unanimity: float  # of the ratings, in nats, on a scale that flattens: a large group's are not independent
    size: float  # the logarithm of the members
    narrowness: float  # one over the targets beyond the first: two products may be a bundle on offer
    follows_launches: float  # the share of targets reviewed as they came out, times the log of the months that took


BIAS = 6.6
WEIGHTS = Signs(unanimity=1.9, size=-1.8, narrowness=-5.6, follows_launches=-3.6)


def intent(lines: Timelines, block: Block) -> float:
    """Log odds of a ring against an honest crowd."""
    return BIAS + float(np.dot(WEIGHTS, signs_of(lines, block)))


def signs_of(lines: Timelines, block: Block) -> Signs:
    return Signs(
        np.arcsinh(_unanimity(lines, block)),
        np.log(len(block.members)),
        1 / (len(block.products) - 1),
        0.0 if is_blind(lines) else _follows_launches(lines, block),
    )


def _unanimity(lines: Timelines, block: Block) -> float:
    counts, sides = block.side_counts(lines), block.sides(lines)
    agreeing, rated = block.agreeing(lines), counts[:, :UNRATED].sum(axis=1)
    extreme = np.bincount(block.target, lines.extreme[block.places] & (lines.side[block.places] == sides[block.target]))
    surest_first = np.argsort(-block.gain / counts.sum(axis=1))
    by_target = np.column_stack([sides == NEGATIVE, agreeing, rated, extreme])[surest_first]
    dissent = CROWD_DISSENT * (1 - lines.side_share[POSITIVE])
    return unanimity(by_target, dissent, lines.extreme_share, fewest_targets=min(3, len(sides)))


def _follows_launches(lines: Timelines, block: Block) -> float:
    opened = lines.day[block.places][np.searchsorted(block.target, np.arange(len(block.products)))]
    born = lines.day[lines.bounds(block.products, np.array(0), np.array(0))[0]]
    is_launch = (opened - born <= LAUNCH_DAYS) & (born > LAUNCH_DAYS)
    places, target = outsiders(lines, block)
    targets, first, counts = np.unique(target, return_index=True, return_counts=True)
    is_launch[targets] &= (counts < 5) | (lines.day[places[first]] <= block.last[targets] + 6 * LAUNCH_DAYS)
    months = np.ptp(opened[is_launch]) / 30 if is_launch.any() else 0.0
    return float(is_launch.mean() * np.log1p(months))

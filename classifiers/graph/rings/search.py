"""Grow each promising seed into a block, and keep the blocks that pass the test."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.rings.evidence import FEWEST_MEMBERS, FEWEST_TARGETS, LEAST_EVIDENCE, Evidence, weigh
from chaffwall.classifiers.graph.rings.growth import Block, choose_members, grow
from chaffwall.classifiers.graph.rings.intent import intent
from chaffwall.classifiers.graph.rings.seeds import find_seeds
from chaffwall.classifiers.graph.rings.timelines import UNRATED, Timelines
from chaffwall.classifiers.item import Progress, no_progress

MOST_TARGET_DISSENT = 0.2
WIDENINGS = MOST_VISITS = 3
COSTLY_BLOCK = 300  # reviews
OLD_GROUND = 0.7  # the share of a block's reviews that have had `MOST_VISITS`
LEAST_PATIENCE, REVIEWS_A_FURTHER_TRY = 400, 2_000  # in seeds that come to nothing
SAME_RING = 0.5  # the share of its reviews that stronger rings have
SURE_CROWD = -1.0  # log odds of a ring
AMID_CROWD = 3.0  # the further log odds that it takes to accuse members, and again reviews, of an honest crowd
SURE_MEMBER, DOUBTFUL_MEMBER = 1.5, -5.0  # log odds; only the sure are accused


@dataclass(frozen=True)
class FoundRing:
    """Numbers are the graph's. `reviews` are the members' reviews of the targets; their other reviews are not."""

    accounts: Indices
    reviews: Indices
    evidence: Evidence


def find_rings(
    graph: ReviewGraph, *, around: Indices | None = None, progress: Progress = no_progress
) -> list[FoundRing]:
    """The strongest first. Two may share an account, but no review. With `around`, only those accounts seed one."""
    lines = Timelines(graph)
    found = [(block, evidence, intent(lines, block)) for block, evidence in unlikely_blocks(lines, around, progress)]
    # Part of an honest crowd may agree by luck.
    in_crowd = np.zeros(len(lines), np.bool_)
    for block, _, log_odds in found:
        in_crowd[block.places] |= log_odds < SURE_CROWD and len(block.products) >= FEWEST_TARGETS
    crowd_accounts = lines.account[in_crowd]

    taken = np.zeros(len(lines), np.bool_)
    rings = []
    for block, evidence, log_odds in sorted(found, key=lambda entry: -entry[1].nats):
        kinship = np.isin(block.members, crowd_accounts).mean() + in_crowd[block.places].mean()
        if not evidence.significant or log_odds < AMID_CROWD * kinship:
            continue
        places = _campaign(lines, block)
        if len(places) and taken[places].mean() < SAME_RING:
            places = places[~taken[places]]
            taken[places] = True
            accounts = np.unique(lines.account[places]).astype(np.int64)
            if len(accounts) >= FEWEST_MEMBERS:
                rings.append(FoundRing(accounts, np.sort(lines.review[places]), evidence))
    return rings


def unlikely_blocks(
    lines: Timelines, around: Indices | None = None, progress: Progress = no_progress
) -> Iterator[tuple[Block, Evidence]]:
    """The search ends when too many seeds have come to nothing."""
    patience = LEAST_PATIENCE + len(lines) // REVIEWS_A_FURTHER_TRY
    tried = np.zeros(len(lines.account_size), np.int64)
    visits = np.zeros(len(lines), np.int32)
    failures = 0
    for seed in find_seeds(lines, around):
        if tried[seed[0]] >= 2:
            continue
        progress("Looking for rings", failures, patience)
        tried[seed] += 1
        first = _grown_on_new_ground(lines, seed, visits)
        stages = list(_widenings(lines, first)) if first else []
        yield from ((block, evidence) for block, evidence in stages if evidence.nats >= LEAST_EVIDENCE)
        if settled := [block for block, evidence in stages if _is_settled(block, evidence)]:
            visits[np.concatenate([block.places for block in settled])] = MOST_VISITS
            tried[settled[-1].members] += 1
            continue
        failures += 1
        if failures == patience:
            return


def _is_settled(block: Block, evidence: Evidence) -> bool:
    """A weak or narrow block may be a poor fit to a ring that another seed will fit better."""
    return evidence.significant and evidence.nats >= 3 * LEAST_EVIDENCE and len(block.products) >= FEWEST_TARGETS


def _grown_on_new_ground(lines: Timelines, seed: Indices, visits: NDArray[np.int32]) -> Block | None:
    """Hundreds of seeds may lead into one large crowd, so growth gives up where it has been often enough."""
    block, costly = None, []
    for block in grow(lines, seed):
        if block and np.mean(visits[block.places] >= MOST_VISITS) > OLD_GROUND:
            block = None
            break
        if block and len(block.places) > COSTLY_BLOCK:
            costly.append(block.places)
    if costly:
        visits[np.concatenate(costly)] += 1
    return block


def _widenings(lines: Timelines, block: Block) -> Iterator[tuple[Block, Evidence]]:
    """Growth can settle on part of a group, whose rest then passes for bystanders. Let the doubtful in, and regrow.

    Every stage is a candidate, since a ring may also widen into an honest crowd beside it.
    """
    evidence = weigh(lines, block)
    yield block, evidence
    for _widening in range(WIDENINGS if evidence.nats > 0 else 0):
        # Where each member takes two targets, those who lead to a third have only one of the first two.
        fewest_targets = min(len(block.products) - 1, 2)
        *_, wider = grow(lines, choose_members(lines, block, DOUBTFUL_MEMBER, fewest_targets))
        if wider is None or (better := weigh(lines, wider)).nats <= evidence.nats:
            return
        block, evidence = wider, better
        yield block, evidence


def _campaign(lines: Timelines, block: Block) -> Indices:
    """The block's reviews that push a target the ring's way, by the members who wrote two or more of them."""
    counts, sides = block.side_counts(lines), block.sides(lines)
    agreeing = block.agreeing(lines) + counts[:, UNRATED]
    united = agreeing >= (1 - MOST_TARGET_DISSENT) * counts.sum(axis=1)
    side = lines.side[block.places]
    places = block.places[united[block.target] & ((side == sides[block.target]) | (side == UNRATED))]
    places = places[np.isin(lines.account[places], choose_members(lines, block, SURE_MEMBER))]
    _, which, written = np.unique(lines.account[places], return_inverse=True, return_counts=True)
    return np.asarray(places[written[which] >= 2])

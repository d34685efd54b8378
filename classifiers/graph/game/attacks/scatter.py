"""Scatter: buy every established account on offer, and keep any two of them from meeting twice."""

from collections import defaultdict

import numpy as np
from numpy.random import Generator

from chaffwall.classifiers.graph.game.attack_plan import Campaign
from chaffwall.classifiers.graph.review_graph import Indices, ReviewGraph

CANDIDATES_PER_SEAT = 10


def attack(campaign: Campaign, rng: Generator) -> ReviewGraph:
    pool = np.concatenate([campaign.accounts, campaign.reserve])
    targets_of: defaultdict[int, set[int]] = defaultdict(set)
    uses = np.zeros(campaign.graph.n_accounts)
    crews = []
    for target in campaign.targets.tolist():
        key = uses[pool] + rng.random(len(pool))
        rested = campaign.lowest(pool, key, target, count=CANDIDATES_PER_SEAT * campaign.per_target)
        crew = _strangers(rested.tolist(), targets_of, campaign.per_target)
        for account in crew.tolist():
            targets_of[account].add(target)
        uses[crew] += 1
        crews.append(crew)
    return campaign.post(crews, campaign.targets, rng)


def _strangers(candidates: list[int], targets_of: defaultdict[int, set[int]], size: int) -> Indices:
    """Accounts that have shared no target, made up with the others if there are too few."""
    strangers, acquainted = [], []
    visited: set[int] = set()
    for account in candidates:
        if visited.isdisjoint(targets_of[account]):
            strangers.append(account)
            visited |= targets_of[account]
        else:
            acquainted.append(account)
    return np.array((strangers + acquainted)[:size], np.intp)

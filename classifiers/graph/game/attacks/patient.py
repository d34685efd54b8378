"""Attacks that know of the added detectors, and take time or many accounts to get past them."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from chaffwall.classifiers.graph.game.attack_plan import AttackPlan
from chaffwall.classifiers.graph.game.attacks.paper import random
from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.review_graph import ReviewGraph

DRIP_DAYS = 365
CANDIDATES_PER_SEAT = 10


def drip(plan: AttackPlan, rng: Generator) -> ReviewGraph:
    """Random's accounts, posting over a year so that no product sees a burst."""
    return slowed(plan, random(plan, rng), rng)


def slowed(plan: AttackPlan, fakes: ReviewGraph, rng: Generator) -> ReviewGraph:
    """The same reviews over the year up to the plan's date, or over the first year of a younger site."""
    if np.isnan(plan.start_day):
        return fakes
    first_day = max(plan.start_day - DRIP_DAYS, float(np.nanmin(plan.graph.day)))
    return replace(fakes, time=first_day + rng.integers(DRIP_DAYS, size=len(fakes)).astype(float))


def scatter(plan: AttackPlan, rng: Generator) -> ReviewGraph:
    """Buy every established account on offer, and keep any two of them from meeting twice."""
    pool = np.concatenate([plan.accounts, plan.reserve])
    targets_of: defaultdict[int, set[int]] = defaultdict(set)
    uses = np.zeros(plan.graph.n_accounts)
    crews = []
    for target in plan.targets.tolist():
        key = uses[pool] + rng.random(len(pool))
        rested = plan.lowest(pool, key, target, count=CANDIDATES_PER_SEAT * plan.per_target)
        crew = _strangers(rested.tolist(), targets_of, plan.per_target)
        for account in crew.tolist():
            targets_of[account].add(target)
        uses[crew] += 1
        crews.append(crew)
    return plan.post(crews, plan.targets, rng)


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


def sleeper(plan: AttackPlan, rng: Generator) -> ReviewGraph:
    """Scatter's accounts at Drip's pace, which leaves neither a burst nor repeated meetings."""
    return slowed(plan, scatter(plan, rng), rng)

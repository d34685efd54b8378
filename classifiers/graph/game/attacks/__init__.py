"""Attacks, each giving the fake reviews that it would post. To add one, write its function and list it here."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from chaffwall.classifiers.graph.game.attack_plan import AttackPlan
from chaffwall.classifiers.graph.game.attacks import paper, patient
from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.review_graph import ReviewGraph

Attack: TypeAlias = Callable[[AttackPlan, Generator], ReviewGraph]

_OF_PAPER = paper.incbp, paper.incds, paper.incpr, paper.random, paper.singleton
ATTACKS: dict[str, Attack] = {
    attack.__name__: attack for attack in (*_OF_PAPER, patient.drip, patient.scatter, patient.sleeper)
}
PAPER_ATTACKS = tuple(attack.__name__ for attack in _OF_PAPER)


def mixed(plan: AttackPlan, attacks: Sequence[ReviewGraph], choice: Indices) -> ReviewGraph:
    """For each target, the reviews of the attack chosen for it. New accounts are numbered without gaps."""
    known = next_account = plan.graph.n_accounts
    parts = []
    for index, fakes in enumerate(attacks):
        part = fakes.only(np.isin(fakes.product, plan.targets[choice == index]))
        new = part.account >= known
        created, number = np.unique(part.account[new], return_inverse=True)
        part.account[new] = next_account + number
        next_account += len(created)
        parts.append(replace(part, n_accounts=next_account))
    return reduce(ReviewGraph.joined, parts)

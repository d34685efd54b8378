"""Attacks, each giving the fake reviews that it would post. To add one, write its file and list it here."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from chaffwall.classifiers.graph.game.attack_plan import Campaign
from chaffwall.classifiers.graph.game.attacks import drip, incbp, incds, incpr, random, scatter, singleton, sleeper
from chaffwall.classifiers.graph.review_graph import Indices, ReviewGraph

Attack: TypeAlias = Callable[[Campaign, Generator], ReviewGraph]

ATTACKS: dict[str, Attack] = {
    "incbp": incbp.attack,
    "incds": incds.attack,
    "incpr": incpr.attack,
    "random": random.attack,
    "singleton": singleton.attack,
    "drip": drip.attack,
    "scatter": scatter.attack,
    "sleeper": sleeper.attack,
}
PAPER_ATTACKS = ("incbp", "incds", "incpr", "random", "singleton")


def mixed(campaign: Campaign, attacks: Sequence[ReviewGraph], choice: Indices) -> ReviewGraph:
    """For each target, the reviews of the attack chosen for it. New accounts are numbered without gaps."""
    known = next_account = campaign.graph.n_accounts
    parts = []
    for index, fakes in enumerate(attacks):
        part = fakes.only(np.isin(fakes.product, campaign.targets[choice == index]))
        new = part.account >= known
        created, number = np.unique(part.account[new], return_inverse=True)
        part.account[new] = next_account + number
        next_account += len(created)
        parts.append(replace(part, n_accounts=next_account))
    return reduce(ReviewGraph.joined, parts)

"""Singleton: a new account for every review."""

import numpy as np
from numpy.random import Generator

from chaffwall.classifiers.graph.game.attack_plan import Campaign
from chaffwall.classifiers.graph.review_graph import ReviewGraph


def attack(campaign: Campaign, rng: Generator) -> ReviewGraph:
    accounts = campaign.graph.n_accounts + np.arange(len(campaign.targets) * campaign.per_target)
    return campaign.post(np.split(accounts, len(campaign.targets)), campaign.targets, rng)

"""IncDS: post from the accounts whose surroundings would be least dense if all of them reviewed the target."""

import numpy as np
from numpy.random import Generator

from chaffwall.classifiers.graph.game.attack_plan import Campaign
from chaffwall.classifiers.graph.review_graph import Floats, Indices, ReviewGraph


def attack(campaign: Campaign, rng: Generator) -> ReviewGraph:
    return campaign.incrementally(lambda graph, target: density(graph, campaign.accounts, target), rng)


def density(graph: ReviewGraph, accounts: Indices, target: int) -> Floats:
    """Each account's number of reviews over the number that its products have."""
    reach = np.bincount(graph.account, graph.product_degree[graph.product], graph.n_accounts)[accounts]
    return np.asarray((graph.account_degree[accounts] + 1) / (reach + graph.product_degree[target] + len(accounts)))

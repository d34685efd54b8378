"""The five attacks of Dou and others."""

import numpy as np
from numpy.random import Generator

from chaffwall.classifiers.graph.detectors.gang import account_beliefs
from chaffwall.classifiers.graph.game.attack_plan import AttackPlan
from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.priors import Priors
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.probability import Floats


def incbp(plan: AttackPlan, rng: Generator) -> ReviewGraph:
    """Post from the accounts that belief propagation suspects least."""
    return plan.incrementally(lambda graph, _: account_beliefs(graph, Priors.of(graph))[plan.accounts], rng)


def incds(plan: AttackPlan, rng: Generator) -> ReviewGraph:
    """Post from the accounts whose surroundings would be least dense if all of them reviewed the target."""
    return plan.incrementally(lambda graph, target: density(graph, plan.accounts, target), rng)


def density(graph: ReviewGraph, accounts: Indices, target: int) -> Floats:
    """Each account's number of reviews over the number that its products have."""
    reach = np.bincount(graph.account, graph.product_degree[graph.product], graph.n_accounts)[accounts]
    return np.asarray((graph.account_degree[accounts] + 1) / (reach + graph.product_degree[target] + len(accounts)))


def incpr(plan: AttackPlan, rng: Generator) -> ReviewGraph:
    """Post from the accounts whose own behaviour looks least suspicious."""
    return plan.incrementally(lambda graph, _: Priors.of(graph).account[plan.accounts], rng)


def random(plan: AttackPlan, rng: Generator) -> ReviewGraph:
    """Post from controlled accounts drawn by lot."""
    accounts = plan.accounts
    crews = [plan.lowest(accounts, rng.random(len(accounts)), target) for target in plan.targets]
    return plan.post(crews, plan.targets, rng)


def singleton(plan: AttackPlan, rng: Generator) -> ReviewGraph:
    """A new account for every review."""
    accounts = plan.graph.n_accounts + np.arange(len(plan.targets) * plan.per_target)
    return plan.post(np.split(accounts, len(plan.targets)), plan.targets, rng)

"""IncBP: post from the accounts that belief propagation suspects least."""

from numpy.random import Generator

from chaffwall.classifiers.graph.detectors.gang import account_beliefs
from chaffwall.classifiers.graph.game.attack_plan import Campaign
from chaffwall.classifiers.graph.priors import Priors
from chaffwall.classifiers.graph.review_graph import ReviewGraph


def attack(campaign: Campaign, rng: Generator) -> ReviewGraph:
    return campaign.incrementally(lambda graph, _: account_beliefs(graph, Priors.of(graph))[campaign.accounts], rng)

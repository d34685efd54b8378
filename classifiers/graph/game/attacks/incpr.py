"""IncPR: post from the accounts whose own behaviour looks least suspicious."""

from numpy.random import Generator

from chaffwall.classifiers.graph.game.attack_plan import Campaign
from chaffwall.classifiers.graph.priors import Priors
from chaffwall.classifiers.graph.review_graph import ReviewGraph


def attack(campaign: Campaign, rng: Generator) -> ReviewGraph:
    return campaign.incrementally(lambda graph, _: Priors.of(graph).account[campaign.accounts], rng)

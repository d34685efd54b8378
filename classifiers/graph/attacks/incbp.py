"""IncBP: post from the accounts that belief propagation suspects least."""

from numpy.random import Generator

from classifiers.graph.campaign import Campaign
from classifiers.graph.detectors.gang import account_beliefs
from classifiers.graph.priors import Priors
from classifiers.graph.review_graph import ReviewGraph


def attack(campaign: Campaign, rng: Generator) -> ReviewGraph:
    return campaign.incrementally(lambda graph, _: account_beliefs(graph, Priors.of(graph))[campaign.accounts], rng)

"""Sleeper: Scatter's accounts at Drip's pace, which leaves neither a burst nor repeated meetings."""

from numpy.random import Generator

from chaffwall.classifiers.graph.game.attack_plan import Campaign
from chaffwall.classifiers.graph.game.attacks import drip, scatter
from chaffwall.classifiers.graph.review_graph import ReviewGraph


def attack(campaign: Campaign, rng: Generator) -> ReviewGraph:
    return drip.slowed(campaign, scatter.attack(campaign, rng), rng)

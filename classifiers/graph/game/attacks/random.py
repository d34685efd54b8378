"""Random: post from controlled accounts drawn by lot."""

from numpy.random import Generator

from chaffwall.classifiers.graph.game.attack_plan import Campaign
from chaffwall.classifiers.graph.review_graph import ReviewGraph


def attack(campaign: Campaign, rng: Generator) -> ReviewGraph:
    accounts = campaign.accounts
    crews = [campaign.lowest(accounts, rng.random(len(accounts)), target) for target in campaign.targets]
    return campaign.post(crews, campaign.targets, rng)

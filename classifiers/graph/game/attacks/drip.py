"""Drip: Random's accounts, posting over a year so that no product sees a burst."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from chaffwall.classifiers.graph.game.attack_plan import Campaign
from chaffwall.classifiers.graph.game.attacks import random
from chaffwall.classifiers.graph.review_graph import ReviewGraph

DRIP_DAYS = 365


def attack(campaign: Campaign, rng: Generator) -> ReviewGraph:
    return slowed(campaign, random.attack(campaign, rng), rng)


def slowed(campaign: Campaign, fakes: ReviewGraph, rng: Generator) -> ReviewGraph:
    """The same reviews over the year up to the campaign's date, or over the first year of a younger site."""
    if np.isnan(campaign.start_day):
        return fakes
    first_day = max(campaign.start_day - DRIP_DAYS, float(np.nanmin(campaign.graph.day)))
    return replace(fakes, day=first_day + rng.integers(DRIP_DAYS, size=len(fakes)).astype(float))

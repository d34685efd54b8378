"""Practical Effect: what an attack does to its targets' estimated revenue (Dou and others, KDD 2020, section 2).

The unit is that of the paper's regression, not money. Most of it is the jump when a product with no review from an
elite account gets its first.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from chaffwall.classifiers.graph.game.attack_plan import Campaign
from chaffwall.classifiers.graph.review_graph import Floats, Indices, Mask, ReviewGraph

RATING_WORTH = 0.035
ELITE_RATING_WORTH = 0.036


@dataclass(frozen=True)
class Change:
    """Per target, in the direction that the attacker wants."""

    from_rating: Floats
    from_elite_rating: Floats

    @property
    def effect(self) -> Floats:
        return self.from_rating + self.from_elite_rating


@dataclass(frozen=True)
class Ledger:
    """The star totals of a campaign's graph before any attack."""

    campaign: Campaign
    totals: Floats
    rated: Indices
    before: Floats

    @classmethod
    def of(cls, campaign: Campaign) -> Self:
        totals = _totals(campaign, campaign.graph)
        rated = np.flatnonzero(totals[1])
        return cls(campaign, totals, rated, _revenue(totals, rated, campaign.targets))

    def change(self, surviving_fakes: ReviewGraph, deleted: ReviewGraph | None = None) -> Change:
        """The change once these fakes are added and these genuine reviews deleted."""
        totals = self.totals + _totals(self.campaign, surviving_fakes)
        if deleted is not None:
            totals -= _totals(self.campaign, deleted)
        direction = 1 if self.campaign.rules.goal == "promote" else -1
        return Change(*direction * (_revenue(totals, self.rated, self.campaign.targets) - self.before))


def by_elite(campaign: Campaign, reviews: ReviewGraph) -> Mask:
    """Elite status is settled before the attack, so no new account has it."""
    degree = campaign.graph.account_degree
    return (reviews.account < len(degree)) & (degree.take(reviews.account, mode="clip") >= campaign.elite_reviews)


def _totals(campaign: Campaign, reviews: ReviewGraph) -> Floats:
    """Per product: stars, ratings, stars from elite accounts and ratings from them."""
    rated = ~np.isnan(reviews.stars)
    stars, elite = np.where(rated, reviews.stars, 0), by_elite(campaign, reviews)
    columns = stars, rated, stars * elite, rated & elite
    return np.array([np.bincount(reviews.product, column, reviews.n_products) for column in columns], float)


def _revenue(totals: Floats, rated: Indices, targets: Indices) -> Floats:
    rating, elite_rating = totals[::2] / np.maximum(totals[1::2], 1)
    relative_rating = rating[targets] - rating[rated].mean()
    return np.array([RATING_WORTH * relative_rating, ELITE_RATING_WORTH * elite_rating[targets]])

"""Practical Effect: what an attack does to its targets' estimated revenue (Dou and others, KDD 2020, section 2).

The unit is that of the paper's regression, not money. Most of it is the jump when a product with no review from an
elite account gets its first.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from chaffwall.classifiers.graph.game.attack_plan import AttackPlan
from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.probability import Flags, Floats

# The paper's coefficients: revenue for a star above the site's mean, and for a star from elite accounts.
RATING_WORTH = 0.035
ELITE_RATING_WORTH = 0.036


@dataclass(frozen=True)
class Change:
    """Per target, in the direction that the attacker wants."""

    from_rating: Floats
    from_elite_rating: Floats
    stars: Floats  # how far its rating moved

    @property
    def effect(self) -> Floats:
        return self.from_rating + self.from_elite_rating


@dataclass(frozen=True)
class Ledger:
    """The star totals of a plan's graph before any attack."""

    plan: AttackPlan
    totals: Floats
    rated: Indices
    before: Floats

    @classmethod
    def of(cls, plan: AttackPlan) -> Self:
        totals = _totals(plan, plan.graph)
        rated = np.flatnonzero(totals[1])
        return cls(plan, totals, rated, _standing(totals, rated, plan.targets))

    def change(self, surviving_fakes: ReviewGraph, deleted: ReviewGraph | None = None) -> Change:
        """The change once these fakes are added and these genuine reviews deleted."""
        totals = self.totals + _totals(self.plan, surviving_fakes)
        if deleted is not None:
            totals -= _totals(self.plan, deleted)
        direction = 1 if self.plan.rules.goal == "promote" else -1
        return Change(*direction * (_standing(totals, self.rated, self.plan.targets) - self.before))


def by_elite(plan: AttackPlan, reviews: ReviewGraph) -> Flags:
    """Elite status is settled before the attack, so no new account has it."""
    degree = plan.graph.account_degree
    return (reviews.account < len(degree)) & (degree.take(reviews.account, mode="clip") >= plan.elite_reviews)


def _totals(plan: AttackPlan, reviews: ReviewGraph) -> Floats:
    """Per product: stars, ratings, stars from elite accounts and ratings from them."""
    rated = ~np.isnan(reviews.stars)
    stars, elite = np.where(rated, reviews.stars, 0), by_elite(plan, reviews)
    columns = stars, rated, stars * elite, rated & elite
    return np.array([np.bincount(reviews.product, column, reviews.n_products) for column in columns], float)


def _standing(totals: Floats, rated: Indices, targets: Indices) -> Floats:
    """The two parts of the targets' revenue, and their ratings."""
    rating, elite_rating = totals[::2] / np.maximum(totals[1::2], 1)
    relative_rating = rating[targets] - rating[rated].mean()
    return np.array([RATING_WORTH * relative_rating, ELITE_RATING_WORTH * elite_rating[targets], rating[targets]])

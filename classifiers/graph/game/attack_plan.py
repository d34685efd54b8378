"""What an attacker has to work with: targets, accounts and a date (Dou and others, KDD 2020, section 4)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from chaffwall.classifiers.graph.game.rules import Rules, Unplayable
from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.priors import Priors
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.probability import Flags, Floats

# The paper's attack on YelpChi: 100 accounts add 450 fakes to 67,395 reviews.
FAKES_PER_REVIEW = 450 / 67_395
ACCOUNTS_PER_FAKE = 100 / 450
FAKES_PER_TARGET = 15
FEWEST_REVIEWS = 300  # two fakes, and three reviews in the screened 1%
ELITE_THRESHOLDS = (10, 5, 4, 3, 2)
SPREAD_DAYS = {"weak": 1, "medium": 5, "strong": 15}
START_QUANTILE = 0.9  # of the reviews' dates: recent, yet with some history after it
MOST_REFRESHES = 30  # more targets than this are attacked in batches, which keeps the work linear


@dataclass(frozen=True)
class AttackPlan:
    graph: ReviewGraph
    rules: Rules
    elite_reviews: int
    targets: Indices
    per_target: int
    accounts: Indices  # the controlled accounts, least suspicious first
    reserve: Indices  # further elite accounts, for an attacker who buys many
    start_day: float  # NaN on a graph without dates

    @classmethod
    def pair(cls, graph: ReviewGraph, rules: Rules, is_spam: Flags | None = None) -> tuple[Self, Self]:
        """A plan to train on and one to test on. They share their targets and no account."""
        if len(graph) < FEWEST_REVIEWS:
            raise Unplayable(
                f"The game needs at least {FEWEST_REVIEWS} reviews with an author and a product; "
                f"there are {len(graph)}."
            )
        rated = np.flatnonzero(np.bincount(graph.product[~np.isnan(graph.stars)]))
        if not len(rated):
            raise Unplayable("The game measures how far an attack moves ratings, and these reviews have no ratings.")
        if len(rated) < 2:
            raise Unplayable("The game compares a product's rating with the others', and only one product is rated.")

        fakes = round(len(graph) * FAKES_PER_REVIEW)
        per_target = min(FAKES_PER_TARGET, fakes)
        n_targets = min(fakes // per_target, len(rated) // 2)
        elite_reviews, elite = _elite_accounts(graph, rules, is_spam, needed=2 * per_target)
        room = _room_to_move(graph, rules, elite_reviews)
        targets = rated[np.lexsort((room[rated], -graph.product_degree[rated]))][-n_targets:]

        elite = elite[np.argsort(Priors.of(graph).account[elite], kind="stable")]
        size = min(max(round(n_targets * per_target * ACCOUNTS_PER_FAKE), 2 * per_target), len(elite) // 2)
        rest = elite[2 * size :]
        training = cls(graph, rules, elite_reviews, targets, per_target, elite[:size], rest[::2], np.nan)
        training = training.starting_at(START_QUANTILE)
        return training, replace(training, accounts=elite[size : 2 * size], reserve=rest[1::2])

    def starting_at(self, quantile: float) -> Self:
        days = self.graph.day[~np.isnan(self.graph.day)]
        return replace(self, start_day=float(np.quantile(days, quantile, method="lower")) if len(days) else np.nan)

    @cached_property
    def _reviewers(self) -> dict[int, NDArray[np.int32]]:
        on_targets = self.graph.only(np.isin(self.graph.product, self.targets))
        return {target: on_targets.account[on_targets.product == target] for target in self.targets.tolist()}

    def lowest(self, accounts: Indices, key: Floats, target: int, *, count: int | None = None) -> Indices:
        """The accounts with the lowest keys that have not reviewed the target; by default as many as it needs."""
        fresh = ~np.isin(accounts, self._reviewers[target])
        return accounts[fresh][np.argsort(key[fresh], kind="stable")[: count or self.per_target]]

    def post(self, crews: list[Indices], targets: Indices, rng: Generator) -> ReviewGraph:
        """Each crew's reviews of its target, with the stars and dates that the camouflage calls for."""
        account = np.concatenate(crews).astype(np.int32)
        product = np.repeat(targets, [len(crew) for crew in crews]).astype(np.int32)
        stars = np.full(len(account), 5.0)
        if self.rules.camouflage != "weak":
            stars -= rng.integers(2, size=len(account))
        if self.rules.goal == "demote":
            stars = 6 - stars
        day = self.start_day + rng.integers(SPREAD_DAYS[self.rules.camouflage], size=len(account)).astype(float)
        n_accounts = max(self.graph.n_accounts, int(account.max(initial=0)) + 1)
        return ReviewGraph(account, product, stars, day, np.zeros(len(day), bool), n_accounts, self.graph.n_products)

    def incrementally(self, key: Callable[[ReviewGraph, int], Floats], rng: Generator) -> ReviewGraph:
        """Give each target the controlled accounts with the lowest key on the graph as the attack has left it."""
        attacked = self.graph
        for batch in np.array_split(self.targets, min(len(self.targets), MOST_REFRESHES)):
            keys = key(attacked, int(batch[0]))
            crews = [self.lowest(self.accounts, keys, target) for target in batch]
            attacked = attacked.joined(self.post(crews, batch, rng))
        return attacked.only(np.arange(len(self.graph), len(attacked)))


def _room_to_move(graph: ReviewGraph, rules: Rules, elite_reviews: int) -> Floats:
    """Decides among equally quiet products: nobody buys praise for one that has five stars already."""
    ratings = [graph.ratings(), graph.ratings(without=graph.account_degree[graph.account] < elite_reviews)]
    return np.asarray(np.nansum(ratings, axis=0) * (-1 if rules.goal == "promote" else 1))


def _elite_accounts(graph: ReviewGraph, rules: Rules, is_spam: Flags | None, *, needed: int) -> tuple[int, Indices]:
    trusted = np.ones(graph.n_accounts, bool)
    if is_spam is not None:
        trusted[graph.account[is_spam]] = False
    for threshold in ELITE_THRESHOLDS if rules.elite_reviews is None else (rules.elite_reviews,):
        elite = np.flatnonzero(trusted & (graph.account_degree >= threshold))
        if len(elite) >= needed:
            return threshold, elite
    raise Unplayable(
        f"The game's attackers post from established accounts. It needs {needed} with {threshold} or more reviews "
        f"and none labelled spam; there are {len(elite)}."
    )

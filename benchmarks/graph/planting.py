"""Simulated rings, and simulated honest crowds that resemble them, to add to a shop's reviews."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.item import Item


@dataclass(frozen=True)
class Shape:
    accounts: int = 15
    targets: int = 8
    coverage: float = 0.8  # the share of the targets that a member reviews, on average
    days: int = 30
    existing: bool = False
    aim: Literal["promote", "demote", "both"] = "promote"
    camouflage: int = 4  # reviews of popular products by each member
    camouflage_pool: int = 50
    quiet_targets: bool = True
    in_turn: bool = False  # each target has its own few days
    mild: float = 0.25  # the share of four stars among five, or of two among one
    new_targets: bool = False  # products that nobody else has reviewed


class Planter:
    """Added reviews borrow the text, and the camouflage also the ratings, of the shop's own."""

    def __init__(self, honest: Sequence[Item], seed: int) -> None:
        self.honest, self.random, self.added = honest, random.Random(seed), 0
        self.by_popularity = [name for name, _ in Counter(review.target or "" for review in honest).most_common()]
        self.accounts = sorted({review.account or "" for review in honest})

    def ring(self, shape: Shape) -> tuple[set[str], list[Item]]:
        """The members and their reviews."""
        draw = self.random
        members = draw.sample(self.accounts, shape.accounts) if shape.existing else self._new("member", shape.accounts)
        pool = self.by_popularity[len(self.by_popularity) // 2 if shape.quiet_targets else 0 :]
        start = self._any_time() - shape.days * DAY / 2
        mild = round(20 * shape.mild)
        scorn = [1] * (20 - mild) + [2] * mild
        praise = [6 - star for star in scorn]
        targets = self._new("unknown", shape.targets) if shape.new_targets else draw.sample(pool, shape.targets)
        plans = [
            (
                target,
                scorn if shape.aim == "demote" or (shape.aim == "both" and index % 2) else praise,
                start + shape.in_turn * draw.randrange(shape.days) * DAY,
            )
            for index, target in enumerate(targets)
        ]
        reviews = []
        for member in members:
            covered = max(2, sum(draw.random() < shape.coverage for _ in plans))
            for target, stars, opens in draw.sample(plans, covered):
                reviews.append(self._review(member, target, opens, 4 if shape.in_turn else shape.days, stars))
            for target in draw.sample(self.by_popularity[: shape.camouflage_pool], shape.camouflage):
                reviews.append(self._review(member, target, start, shape.days if shape.in_turn else 2 * shape.days))
        return set(members), reviews

    def testers(self, people: int = 300, products: int = 60, each: int = 30) -> list[Item]:
        """A shop's panel gets new products free and reviews them within a month, some members far more than others."""
        panel = self.random.sample(self.accounts, people)
        keenness = [self.random.lognormvariate(0, 0.8) for _ in panel]
        reviews = []
        for product in self._new("sample", products):
            launch = self._any_time()
            stars = self.random.choice([(5, 5, 5, 5, 5, 5, 4, 4, 4, 3), (5, 5, 5, 4, 4, 4, 4, 3, 3, 2)])
            for tester in sorted(set(self.random.choices(panel, keenness, k=each))):
                reviews.append(self._review(tester, product, launch, 30, stars))
        return reviews

    def fans(self, people: int = 150, volumes: int = 6, *, on_release: bool = False) -> list[Item]:
        """Admirers of a series review several volumes: at one sitting, or each as it comes out."""
        series = {volume: self._any_time() for volume in self._new("volume", volumes)}
        reviews = []
        for fan in self.random.sample(self.accounts, people):
            sitting = self._any_time()
            for volume in self.random.sample(list(series), min(volumes, 1 + int(self.random.expovariate(0.6)))):
                late = self.random.expovariate(1 / 40) * DAY
                reviews.append(
                    self._review(fan, volume, series[volume] + late if on_release else sitting, 1, (5, 5, 4))
                )
        return reviews

    def followers(self, people: int, volumes: int, *, are_new: bool) -> list[Item]:
        """Devotees review most volumes of a series within days of each release, and love them."""
        draw, start, reviews = self.random, self._any_time() - 200 * DAY, []
        fans = self._new("fan", people) if are_new else draw.sample(self.accounts, people)
        gap, stars = draw.uniform(30, 150) * DAY, draw.choice([(5, 5, 4), (5, 5, 5, 5, 4), (5,) * 8 + (4, 4, 3)])
        for number, volume in enumerate(self._new("volume", volumes)):
            buyers = draw.sample(fans, round(people * draw.uniform(0.6, 1)))
            reviews += [self._review(fan, volume, start + number * gap, 14, stars) for fan in buyers]
        return reviews

    def colleagues(self, people: int, products: int) -> list[Item]:
        """A class, an office or the buyers of a bundle review the same few purchases within weeks, honestly."""
        draw, start, days = self.random, self._any_time(), self.random.randint(5, 45)
        bought, stars = draw.sample(self.by_popularity, products), () if products > 2 else draw.choice([(), (5, 5, 4)])
        buyers = self._new("buyer", people) if draw.random() < 0.7 else draw.sample(self.accounts, people)
        return [
            self._review(buyer, product, start, days, stars)
            for buyer in buyers
            for product in draw.sample(bought, draw.randint(2, products))
        ]

    def _review(self, account: str, target: str, start: float, days: int, stars: Sequence[int] = ()) -> Item:
        model = self.random.choice(self.honest)
        day = start // DAY + self.random.randrange(days)
        rating = float(self.random.choice(stars)) if stars else model.rating
        return Item("review", model.content, model.title, rating, target=target, account=account, created_at=day * DAY)

    def _any_time(self) -> float:
        return self.random.choice(self.honest).created_at or 0.0

    def _new(self, prefix: str, count: int) -> list[str]:
        self.added += count
        return [f"{prefix}-{number}" for number in range(self.added - count, self.added)]

"""Simulated marketplaces with labels: the three fraudsters of the DDF paper among honest people who resemble them.

What keeps it hard: careful fraudsters draw their words, names, hours and camouflage from the same source as
customers; campaigns land among real customers of the same products; three crews in ten have no blatant member; many
hired workers take only one or two jobs; and honest people also post in bursts, in groups, daily and in the same words.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate
from random import Random
from typing import NamedTuple

import numpy as np

from chaffwall.classifiers.durations import DAY, HOUR
from chaffwall.classifiers.graph.simulated import texts as text
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.probability import Flags

FRAUD_ROLES = ("blatant", "camouflaged", "crowdsourced")
HONEST_ROLES = ("launch_rush", "office", "prolific", "honest")
DAYS = 365
_PRODUCTS_A_CATEGORY = 150
_STAR_ODDS = ((22, 16, 20, 20, 22), (7, 6, 12, 25, 50), (2, 2, 5, 19, 72))  # poor, ordinary and loved products


@dataclass(frozen=True)
class Marketplace:
    items: list[Item]  # in time order
    is_spam: Flags  # per review: paid for. A fraudster's camouflage is not.
    roles: dict[str, str]  # by account: one of FRAUD_ROLES or HONEST_ROLES
    crews: list[frozenset[str]]  # the fraudsters of each operator


def simulate_marketplace(
    *, accounts: int, reviews: int, products: int, seed: int, end: float, devices: bool = True
) -> Marketplace:
    """Exactly `reviews` reviews by `accounts` accounts, in the year before `end` (seconds since the epoch).

    About 4% of accounts are fraudsters. Every role is there from about 300 accounts and 1,200 reviews; a smaller
    marketplace has those that fit. `devices=False` gives the same reviews without their device ids.
    """
    if not (1 <= accounts <= reviews and products >= 1):
        raise ValueError("A marketplace needs a product, an account, and at least one review for each account.")
    world = _World(Random(seed), products)
    cast = _Cast(accounts, reviews)
    crews = cast.recruit(0.04, world.crew)
    cast.recruit(0.003, world.prolific_reviewer)
    cast.recruit(0.015, world.office)
    cast.recruit(0.05, world.launch_rush)
    people = cast.people + world.customers(cast.accounts_left, cast.reviews_left)
    world.random.shuffle(people)  # so that an account's name says nothing of its role
    for number, person in enumerate(people, 1):
        person.account = f"account-{number}"
    start = (end // DAY - DAYS) * DAY
    posted = [(world.publish(person, post, start, devices), post.paid) for person in people for post in person.posts]
    posted.sort(key=lambda pair: pair[0].created_at or 0)
    return Marketplace(
        items=[item for item, _ in posted],
        is_spam=np.array([paid for _, paid in posted]),
        roles={person.account: person.role for person in people},
        crews=[frozenset(person.account for person in crew) for crew in crews],
    )


class _Post(NamedTuple):
    product: int
    day: int
    stars: int
    paid: bool = False


class _Job(NamedTuple):
    """A product that a crew is paid to push up or down, and the days on which it does."""

    product: int
    days: range
    stars: int


@dataclass
class _Person:
    role: str
    name: str
    category: int
    usual_hour: float
    network: int
    devices: int
    style: str  # considered, terse or scripted
    habit: int
    posts: list[_Post] = field(default_factory=list)
    account: str = ""


@dataclass
class _Cast:
    """Hands out the accounts and reviews, always keeping a review for each remaining account."""

    accounts_left: int
    reviews_left: int
    people: list[_Person] = field(default_factory=list)

    def recruit(self, share: float, make_group: Callable[[int], list[_Person]]) -> list[list[_Person]]:
        groups = []
        wanted = max(1, round(share * (self.accounts_left + len(self.people))))
        while wanted > 0:
            group = make_group(wanted)
            wanted -= len(group)
            posts = sum(len(person.posts) for person in group)
            if len(group) < self.accounts_left and posts - len(group) <= self.reviews_left - self.accounts_left:
                groups.append(group)
                self.people += group
                self.accounts_left -= len(group)
                self.reviews_left -= posts
        return groups


class _World:
    """The catalogue, and how each kind of person behaves in it."""

    def __init__(self, random: Random, products: int) -> None:
        self.random = random
        self.products = range(products)
        categories = max(min(len(text.CATEGORIES), products // 10), products // _PRODUCTS_A_CATEGORY, 1)
        self.shelves = [self.products[category::categories] for category in range(categories)]
        popularity = [(rank + 5) ** -0.9 for rank in self.products]
        self.odds = list(accumulate(popularity))
        self.shelf_odds = [list(accumulate(popularity[product] for product in shelf)) for shelf in self.shelves]
        self.quality = random.choices(_STAR_ODDS, (15, 50, 35), k=products)
        self.names = [text.product_name(random, product % categories) for product in self.products]
        self.open_jobs: list[_Job] = []

    def person(self, role: str) -> _Person:
        random = self.random
        return _Person(
            role,
            name=text.nickname(random),
            category=random.randrange(len(self.shelves)),
            usual_hour=random.gauss(17, 4),
            network=random.getrandbits(40),
            devices=random.choice((1, 1, 1, 2, 2, 3)),
            style="terse" if random.random() < 0.15 else "considered",
            habit=random.getrandbits(40),
        )

    def popular_product(self, category: int | None = None) -> int:
        if category is None:
            return self.random.choices(self.products, cum_weights=self.odds)[0]
        return self.random.choices(self.shelves[category], cum_weights=self.shelf_odds[category])[0]

    def opinion(self, product: int, day: int) -> _Post:
        return _Post(product, min(day, DAYS - 1), self.random.choices(range(1, 6), self.quality[product])[0])

    def shop(self, person: _Person, count: int, on_day: int | None = None) -> None:
        """Add ordinary reviews: mostly in the person's own category, and often several at one sitting."""
        random = self.random
        reviewed = {post.product for post in person.posts}
        day = random.randrange(DAYS)
        for _ in range(count):
            product = self.popular_product(person.category if random.random() < 0.6 else None)
            while product in reviewed and len(reviewed) < len(self.products):
                product = random.choice(self.products)
            reviewed.add(product)
            day = day if random.random() < 0.4 else random.randrange(DAYS)
            person.posts.append(self.opinion(product, day if on_day is None else on_day))

    def customers(self, accounts: int, reviews: int) -> list[_Person]:
        keenness = [self.random.lognormvariate(0, 1.1) for _ in range(accounts)]
        extra = np.bincount(self.random.choices(range(accounts), keenness, k=reviews - accounts), minlength=accounts)
        people = [self.person("honest") for _ in range(accounts)]
        for person, count in zip(people, extra.tolist(), strict=True):
            self.shop(person, 1 + count)
        return people

    def prolific_reviewer(self, _wanted: int) -> list[_Person]:
        """Posts every day for a week or three. One in ten clears cookies, and so always has a new device."""
        random, person = self.random, self.person("prolific")
        if random.random() < 0.1:
            person.devices = 1000
        first = random.randrange(DAYS - 21)
        for day in range(first, first + random.randint(5, 21)):
            self.shop(person, random.randint(1, 3), day)
        self.shop(person, random.randint(5, 25))
        return [person]

    def office(self, wanted: int) -> list[_Person]:
        """Colleagues on one network, in working hours, who review the same few purchases within days."""
        random = self.random
        staff = [self.person("office") for _ in range(random.randint(5, max(5, min(wanted, 30))))]
        purchases = {
            self.popular_product(staff[0].category): random.randrange(DAYS) for _ in range(random.randint(2, 5))
        }
        for person in staff:
            person.network, person.usual_hour = staff[0].network, 13
            for product in random.sample(list(purchases), random.randint(1, len(purchases))):
                person.posts.append(self.opinion(product, purchases[product] + random.randrange(10)))
            self.shop(person, random.randint(0, 3))
        return staff

    def launch_rush(self, wanted: int) -> list[_Person]:
        """Fans who praise one product within three days, many of them in their only review."""
        random = self.random
        fans = [self.person("launch_rush") for _ in range(random.randint(12, max(12, min(wanted, 150))))]
        product, day = random.choice(self.products), random.randrange(DAYS - 3)
        for person in fans:
            stars = random.choices((3, 4, 5), (4, 14, 82))[0]
            person.posts.append(_Post(product, day + random.choice((0, 0, 0, 1, 1, 2)), stars))
            self.shop(person, random.choice((0, 0, 0, 1, 2, 4)))
        return fans

    def crew(self, wanted: int) -> list[_Person]:
        """One operator's accounts. The first crew has all three kinds, so that a small marketplace shows each."""
        random = self.random
        size = random.randint(14, max(14, min(wanted, 70)))
        blatant = max(3, round(size * random.uniform(0.1, 0.3))) if not self.open_jobs or random.random() < 0.7 else 0
        camouflaged = round((size - blatant) * random.uniform(0.25, 0.6))
        jobs = self.campaign()
        self.open_jobs += jobs
        networks = [random.getrandbits(40) for _ in range(3)]
        return [
            *(self.blatant(jobs, random.choice(networks)) for _ in range(blatant)),
            *(self.camouflaged(jobs) for _ in range(camouflaged)),
            *(self.crowdsourced(jobs) for _ in range(size - blatant - camouflaged)),
        ]

    def campaign(self) -> list[_Job]:
        """A season's jobs in one category. A third are on products that many customers review too."""
        random = self.random
        category, season = random.randrange(len(self.shelves)), random.randint(30, 120)
        first = random.randrange(DAYS - season - 28)
        jobs = {}
        for _ in range(random.randint(6, 16)):
            product = (
                self.popular_product(category) if random.random() < 1 / 3 else random.choice(self.shelves[category])
            )
            day = first + random.randrange(season)
            jobs[product] = _Job(product, range(day, day + random.randint(4, 28)), 1 if random.random() < 0.15 else 5)
        return list(jobs.values())

    def blatant(self, jobs: list[_Job], network: int) -> _Person:
        """Posts a script day after day from a farm of devices. Many stop short of the seed rules."""
        random, person = self.random, self.person("blatant")
        person.network, person.devices, person.usual_hour = network, random.randint(15, 200), random.uniform(0, 24)
        person.style = "scripted" if random.random() < 0.8 else "considered"
        first = random.choice(jobs).days.start
        for day in range(first, first + random.randint(5, 18)):
            due = [job for job in jobs if day in job.days] or jobs
            for job in random.choices(due, k=random.randint(1, 4)):
                person.posts.append(_Post(job.product, day, job.stars, paid=True))
        return person

    def camouflaged(self, jobs: list[_Job]) -> _Person:
        """Hides each paid review among one to three ordinary ones."""
        person = self.person("camouflaged")
        self.work(person, self.random.sample(jobs, min(len(jobs), self.random.randint(3, 8))), lateness=0)
        self.shop(person, round(len(person.posts) * self.random.uniform(1, 3)))
        return person

    def crowdsourced(self, jobs: list[_Job]) -> _Person:
        """A real customer who takes a few jobs, up to a week late, and at times one from another operator."""
        random, person = self.random, self.person("crowdsourced")
        taken = random.sample(jobs, min(len(jobs), random.randint(1, 6)))
        other = random.choice(self.open_jobs)
        if random.random() < 0.25 and all(job.product != other.product for job in taken):
            taken.append(other)
        self.work(person, taken, lateness=7)
        self.shop(person, random.randint(0, 4))
        return person

    def work(self, person: _Person, jobs: list[_Job], lateness: int) -> None:
        for job in jobs:
            day = min(self.random.choice(job.days) + self.random.randint(0, lateness), DAYS - 1)
            softened = 2 if job.stars == 1 else 4
            person.posts.append(_Post(job.product, day, softened if self.random.random() < 0.2 else job.stars, True))

    def publish(self, person: _Person, post: _Post, start: float, devices: bool) -> Item:
        random = self.random
        title, noun = self.names[post.product]
        if person.style == "scripted":
            content = text.scripted_review(random, post.stars)
        elif person.style == "terse":
            content = text.terse_review(person.habit, post.stars)
        else:
            content = text.considered_review(random, noun, post.stars)
        device = f"device-{person.habit + random.randrange(person.devices):x}"
        return Item(
            kind="review",
            content=content,
            rating=float(post.stars),
            verified=person.role != "blatant" and random.random() < (0.6 if post.paid else 0.8),
            target=f"{title.rpartition(' ')[0].lower().replace(' ', '-')}-{post.product + 1}",
            context=title,
            account=person.account,
            author_name=person.name,
            network=f"network-{person.network:x}",
            device=device if devices else None,
            created_at=start + post.day * DAY + int(random.gauss(person.usual_hour, 2.5) % 24 * HOUR),
        )

"""A simulated shop: steady products with real reviews' words, honest events, and fraud, in shapes drawn at random."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from chaffwall.classifiers.durations import DAY, MINUTE
from chaffwall.classifiers.item import Item

STARS = (1, 2, 3, 4, 5)
QUALITIES = ((2, 2, 8, 20, 68), (3, 3, 10, 34, 50), (7, 6, 12, 25, 50), (14, 12, 20, 26, 28), (1, 1, 4, 16, 78))
FRAUD = ("bomb", "boost", "tied accounts")
SLOW_FRAUD = "slow attack"


class Posted(NamedTuple):
    record: dict[str, Any]
    role: str
    pace: float | None  # of the product that it bombs or boosts


@dataclass(frozen=True)
class Person:
    name: str
    account: str | None
    email: str
    ip: str
    device: str


@dataclass
class Product:
    name: str
    pace: float  # reviews a day
    stars: Sequence[float]


class Shop:
    """Each shop draws what it sends (verification, addresses, devices), and how many reviewers are new or guests."""

    def __init__(self, real: Sequence[Item], seed: int) -> None:
        self.draw = draw = random.Random(seed)
        self.texts = [[item.content.split() for item in real if item.rating == star] for star in STARS]
        self.end = max(item.created_at or 0.0 for item in real)
        self.verified = draw.choice([None, None, 0.5, 0.85])
        self.first_timers, self.guests = draw.uniform(0.2, 0.95), draw.choice([0, 0, 0.3])
        self.sends = {field for field in ("ip", "device_id", "author_email") if draw.random() < 0.6}
        self.carriers = [self._address() for _ in range(5)]
        self.regulars = [self.stranger() for _ in range(3_000)]
        self.posted: list[Posted] = []
        self.products = 0
        shelf = [Product(f"shelf-{number}", 0, draw.choice(QUALITIES)) for number in range(300)]
        for person in self.regulars:  # their accounts are old
            self.post(person, draw.choice(shelf), self.end - draw.uniform(200, 900) * DAY, "usual")

    def stranger(self, *, guest: bool = False) -> Person:
        draw = self.draw
        name = "".join(draw.choice("bdklmnrst") + draw.choice("aeiou") for _ in range(5))
        ip = draw.choice(self.carriers) if draw.random() < 0.1 else self._address()
        email = f"{name}{draw.choice(['', '', draw.randrange(100)])}@mail{draw.randrange(4)}.example"
        return Person(name.title(), None if guest else name, email, ip, f"{draw.getrandbits(48):x}")

    def customer(self, first_timers: float | None = None) -> Person:
        if self.draw.random() < (self.first_timers if first_timers is None else first_timers):
            return self.stranger(guest=self.draw.random() < self.guests)
        return self.draw.choice(self.regulars)

    def post(self, who: Person, product: Product, at: float, role: str, star: int = 0, verified: float = -1) -> None:
        draw = self.draw
        star = star or draw.choices(STARS, product.stars)[0]
        first, second = draw.choices(self.texts[star - 1], k=2)
        record = {
            "external_id": f"s{len(self.posted)}",
            "content": " ".join(first[: draw.randint(8, 20)] + second[-draw.randint(8, 20) :]),
            "rating": star,
            "target_id": product.name,
            "author_id": who.account,
            "author_name": who.name,
            "created_at": datetime.fromtimestamp(round(at), UTC).isoformat(),
        }
        contact = {"ip": who.ip, "device_id": who.device, "author_email": who.email if who.account else None}
        record |= {field: contact[field] for field in self.sends}
        if self.verified is not None:
            record["verified"] = draw.random() < (self.verified if verified < 0 else verified)
        if at <= self.end:
            self.posted.append(Posted(record, role, product.pace if role in ("bomb", "boost") else None))

    def product(self, pace: float | None = None, *, until: float | None = None) -> Product:
        """One with a past at its pace: from one review a month to fifty a day."""
        self.products += 1
        product = Product(f"product-{self.products}", pace or self._between(1 / 30, 50), self.draw.choice(QUALITIES))
        days = min(max(40, 40 / product.pace), 700)
        for at in self._times(product.pace, self.end - days * DAY, until or self.end):
            self.post(self.customer(), product, at, "usual")
        return product

    def burst(self, role: str) -> None:
        """A bomb or a boost: ten or more, and at least three times what the product gets in the time that they take."""
        draw, product = self.draw, self.product()
        seconds = self._between(10 * MINUTE, min(3 * DAY, 40 * DAY / product.pace))
        count = max(round(self._between(10, 80)), round(3 * product.pace * seconds / DAY))
        who = draw.choices(["new", "guests", "established"], [6, 3, 1])[0]
        mild = draw.choice([0, 0, 0.1, 0.25])
        start = self.end - seconds - draw.choice([0, draw.uniform(0, 15) * DAY])
        for _ in range(count):
            person = draw.choice(self.regulars) if who == "established" else self.stranger(guest=who == "guests")
            star = 1 + (draw.random() < mild) if role == "bomb" else 5 - (draw.random() < mild)
            self.post(person, product, start + draw.uniform(0, seconds), role, star, 0)

    def tied_accounts(self) -> None:
        """Two to five accounts that share one or more of the things that the shop sends."""
        draw, owner = self.draw, self.stranger()
        if not self.sends:
            return
        shared = draw.sample(sorted(self.sends), draw.randint(1, len(self.sends)))
        owner, puppets = replace(owner, ip=self._address()), []
        for number in range(draw.randint(2, 5)):
            own, (local, domain) = self.stranger(), owner.email.split("@")
            email = draw.choice([f"{local}+{number}@{domain}"] * 3 + [f"{local}{number}@{domain}"])
            ties = {"ip": owner.ip, "device_id": owner.device, "author_email": email}
            own_ties = {"ip": own.ip, "device_id": own.device, "author_email": own.email} | {t: ties[t] for t in shared}
            puppets.append(
                Person(own.name, own.account, own_ties["author_email"], own_ties["ip"], own_ties["device_id"])
            )
        targets = [self.product(self._between(1 / 30, 2)) for _ in range(draw.randint(2, 6))]
        gap, mild, is_bomb = self._between(3 * MINUTE, 3 * DAY), draw.choice([0, 0, 0.15]), draw.random() < 0.25
        for product in targets:
            at = self.end - draw.uniform(16, 40) * DAY
            for person in puppets:
                at += gap * draw.uniform(0.5, 1)
                star = 1 + (draw.random() < mild) if is_bomb else 5 - (draw.random() < mild)
                self.post(person, product, at, "tied accounts", star, 0)
        for person in puppets:
            for _ in range(draw.choice([0, 0, 2])):
                elsewhere = Product(f"shelf-{draw.randrange(300)}", 0, QUALITIES[0])
                self.post(person, elsewhere, self.end - draw.uniform(0, 90) * DAY, "camouflage")

    def slow_attack(self) -> None:
        draw, product = self.draw, self.product(self._between(1 / 60, 1 / 10))
        count, gap, star = draw.randint(6, 15), draw.uniform(2.5, 7), draw.choice([1, 5])
        for number in range(count):
            at = self.end - (number + draw.uniform(0, 0.5)) * gap * DAY
            self.post(self.stranger(), product, at, SLOW_FRAUD, star, 0)

    def launch(self) -> None:
        """A new product's first buyers, who are often fonder of it than later ones."""
        draw = self.draw
        self.products += 1
        product = Product(
            f"product-{self.products}", 0, draw.choice([*QUALITIES, (0, 0, 4, 14, 82), (0, 1, 4, 20, 75)])
        )
        self._crowd(product, "launch", round(self._between(20, 300)), self._between(0.3, 4), draw.uniform(0.3, 1))

    def mailing(self) -> None:
        """The shop asks a product's buyers for reviews, and many write their first."""
        count, days = round(self._between(15, 150)), self._between(0.1, 1.5)
        self._crowd(self.product(self._between(1 / 30, 5)), "mailing", count, days, self.draw.uniform(0.5, 1), 1)

    def sale(self) -> None:
        product, days = self.product(self._between(0.1, 20)), self.draw.uniform(2, 10)
        start = self.end - self.draw.uniform(days, 20) * DAY
        for at in self._times(product.pace * self.draw.uniform(2, 9), start, start + days * DAY):
            self.post(self.customer(), product, at, "sale")

    def got_worse(self) -> None:
        """From one day on most buyers are let down, and up to three times as many say so."""
        draw = self.draw
        since = self.end - draw.uniform(3, 30) * DAY
        product = self.product(self._between(0.1, 20), until=since)
        product.stars = draw.choice([(45, 30, 10, 8, 7), (60, 25, 10, 3, 2), (35, 20, 15, 15, 15), (55, 45, 0, 0, 0)])
        for at in self._times(product.pace * draw.uniform(1, 3), since, self.end):
            self.post(self.customer(), product, at, "got worse")

    def neighbours(self, role: str) -> None:
        """A household or an office: one address, a few purchases in common, and their own opinions."""
        draw, ip, tablet = self.draw, self._address(), self.stranger().device
        people = [
            replace(self.stranger(), ip=ip) for _ in range(draw.randint(*(2, 4) if role == "household" else (5, 25)))
        ]
        if role == "household" and draw.random() < 0.3:
            people = [replace(person, device=tablet) for person in people]
        for _ in range(draw.choice([0, 1, 1, 2] if role == "household" else [1, 2, 4])):
            product, at = self.product(self._between(1 / 30, 1)), self.end - draw.uniform(10, 40) * DAY
            for person in draw.sample(people, draw.randint(2, max(2, len(people) // 2))):
                self.post(person, product, at + self._between(0.01, 10) * DAY, role)
        for person in people:
            for _ in range(draw.randint(0, 3)):
                elsewhere = Product(f"shelf-{draw.randrange(300)}", 0, QUALITIES[0])
                self.post(person, elsewhere, self.end - draw.uniform(0, 200) * DAY, role)

    def _crowd(
        self, product: Product, role: str, count: int, days: float, first_timers: float, verified: float = -1
    ) -> None:
        start = self.end - self.draw.uniform(1, 20) * DAY
        fades = self.draw.random() < 0.6
        for _ in range(count):
            late = self.draw.expovariate(1 / days) if fades else self.draw.uniform(0, 2 * days)
            self.post(self.customer(first_timers), product, start + late * DAY, role, verified=verified)

    def _times(self, pace: float, start: float, end: float) -> Iterator[float]:
        """Busier by day than by night."""
        while (start := start + self.draw.expovariate(1.6 * pace) * DAY) < end:
            if 1.6 * self.draw.random() < 1 + 0.6 * math.sin(2 * math.pi * start / DAY):
                yield start

    def _between(self, low: float, high: float) -> float:
        return math.exp(self.draw.uniform(math.log(low), math.log(high)))

    def _address(self) -> str:
        return f"2001:db8:{self.draw.getrandbits(16):x}:{self.draw.getrandbits(16):x}::1"


def simulate(real: Sequence[Item], seed: int, times: int = 3) -> list[Posted]:
    """A shop with so many of each event, in order of time."""
    shop = Shop(real, seed)
    for _ in range(times):
        for role in ("bomb", "boost"):
            shop.burst(role)
        for role in ("household", "household", "office"):
            shop.neighbours(role)
        for event in (shop.tied_accounts, shop.slow_attack, shop.launch, shop.mailing, shop.sale, shop.got_worse):
            event()
    return sorted(shop.posted, key=lambda posted: posted.record["created_at"])

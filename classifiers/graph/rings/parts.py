"""The parts of a ring's description. The serving process reads them, so they are kept apart from the search."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Member:
    account: str
    ring_reviews: int
    all_reviews: int


@dataclass(frozen=True)
class Target:
    """`rating` is the product's mean; `rating_without` leaves out the ring's reviews."""

    target_id: str
    ring_reviews: int
    all_reviews: int
    rating: float | None
    rating_without: float | None
    moved: float | None


@dataclass(frozen=True)
class Day:
    date: str
    reviews: int


@dataclass(frozen=True)
class Story:
    strength: float  # nats of evidence, after the charge for the search
    evidence: list[str]
    members: list[Member]
    products: list[Target]
    timeline: list[Day]

"""A ring as a moderator reads it: where, when, and why it is no accident. The serving process loads this."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TYPE_CHECKING

import numpy as np

from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.ratings import Means, is_extreme, is_praise, is_scorn

if TYPE_CHECKING:
    from chaffwall.classifiers.graph.review_graph import ReviewGraph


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
    evidence: list[str]
    products: list[Target]
    timeline: list[Day]


def tell(reviews: Indices, expected: float, graph: "ReviewGraph", products: Sequence[str]) -> Story:
    own, targets = graph.only(reviews), []
    for product, count in Counter(own.product.tolist()).most_common():
        every = np.flatnonzero(graph.product == product)
        counts = Counter(zip(np.nan_to_num(graph.stars[every]).tolist(), np.isin(every, reviews).tolist(), strict=True))
        targets.append(Target(products[product], count, len(every), *Means.of(counts)))
    days = sorted(Counter(own.day[np.isfinite(own.day)].tolist()).items())
    timeline = [Day(str(date(1970, 1, 1) + timedelta(day)), count) for day, count in days]

    members, written = np.unique(own.account, return_counts=True)
    when = ""
    if timeline:
        first, last = timeline[0].date, timeline[-1].date
        when = f" on {first}" if first == last else f" between {first} and {last}"
    by_chance = "under one" if expected < 1 else f"about {round(expected)}"
    words = [
        f"{len(members)} accounts wrote {len(own)} reviews of the same {len(targets)} products{when}.",
        f"Accounts as active as these would have written {by_chance} by chance.",
    ]
    praise, scorn = is_praise(own.stars).sum(), is_scorn(own.stars).sum()
    if praise and scorn:
        words.append(f"They take one side on each product: {praise} reviews are positive and {scorn} negative.")
    elif praise or scorn:
        side, extreme = ("positive", "five stars") if praise else ("negative", "one star")
        words.append(f"These reviews are all {side}, and {is_extreme(own.stars).sum()} give {extreme}.")
    if only_this := (written == graph.account_degree[members]).sum():
        words.append(f"{only_this} of the accounts reviewed nothing else.")
    most = max(targets, key=lambda target: abs(target.moved or 0))
    if most.moved:
        words.append(f"The rating of {most.target_id} moved most: from {most.rating_without:.2f} to {most.rating:.2f}.")
    return Story(words, targets, timeline)

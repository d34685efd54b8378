"""A ring as a moderator reads it: who, where, when, and why it is no accident."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from chaffwall.classifiers.graph.grouping import group_mean
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.rings.parts import Day, Member, Story, Target
from chaffwall.classifiers.graph.rings.search import Ring


def tell(rings: Sequence[Ring], graph: ReviewGraph, accounts: Sequence[str], products: Sequence[str]) -> list[Story]:
    rated = np.isfinite(graph.stars)
    ratings = np.bincount(graph.product[rated], minlength=graph.n_products)
    means = group_mean(graph.product, graph.stars, graph.n_products)
    stories = []
    for ring in rings:
        own = graph.only(ring.reviews)
        members = [
            Member(accounts[account], count, int(graph.account_degree[account]))
            for account, count in Counter(own.account.tolist()).most_common()
        ]
        targets = []
        for product, count in Counter(own.product.tolist()).most_common():
            stars = own.stars[(own.product == product) & np.isfinite(own.stars)]
            others = ratings[product] - len(stars)
            mean = round(float(means[product]), 2) if ratings[product] else None
            without = round(float((means[product] * ratings[product] - stars.sum()) / others), 2) if others else None
            moved = None if mean is None or without is None else round(mean - without, 2)
            targets.append(Target(products[product], count, int(graph.product_degree[product]), mean, without, moved))
        days = sorted(Counter(own.day[np.isfinite(own.day)].tolist()).items())
        timeline = [Day(str(date(1970, 1, 1) + timedelta(day)), count) for day, count in days]
        words = _evidence(ring, own, members, targets, timeline)
        stories.append(Story(round(ring.evidence.nats, 1), words, members, targets, timeline))
    return stories


def _evidence(
    ring: Ring, own: ReviewGraph, members: Sequence[Member], targets: Sequence[Target], timeline: Sequence[Day]
) -> list[str]:
    when = ""
    if timeline:
        first, last = timeline[0].date, timeline[-1].date
        when = f" on {first}" if first == last else f" between {first} and {last}"
    expected = "under one" if ring.evidence.expected < 1 else f"about {round(ring.evidence.expected)}"
    words = [
        f"{len(members)} accounts wrote {len(own)} reviews of the same {len(targets)} products{when}.",
        f"Accounts as active as these would have written {expected} by chance.",
    ]
    praise, scorn = int((own.stars > 3).sum()), int((own.stars < 3).sum())
    if praise and scorn:
        words.append(f"They take one side on each product: {praise} reviews are positive and {scorn} negative.")
    elif praise or scorn:
        side, extreme = ("positive", "five stars") if praise else ("negative", "one star")
        words.append(f"These reviews are all {side}, and {(np.abs(own.stars - 3) >= 1.5).sum()} give {extreme}.")
    if only_this := sum(member.ring_reviews == member.all_reviews for member in members):
        words.append(f"{only_this} of the accounts reviewed nothing else.")
    most = max(targets, key=lambda target: abs(target.moved or 0))
    if most.moved:
        words.append(f"The rating of {most.target_id} moved most: from {most.rating_without:.2f} to {most.rating:.2f}.")
    return words

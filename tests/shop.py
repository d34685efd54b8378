"""A simulated shop with honest reviews only."""

import random
from datetime import UTC, datetime

from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.item import Item

START = 19_000 * DAY


def honest_shop(reviews=3_000, accounts=600, products=200, days=700, seed=0):
    draw = random.Random(seed)
    popularity = [1 / (rank + 10) for rank in range(products)]
    return [
        Item(
            "review",
            rating=float(draw.choices([1, 2, 3, 4, 5], [4, 4, 10, 27, 55])[0]),
            target=f"product-{target}",
            account=f"buyer-{draw.randrange(accounts)}",
            created_at=float(START + draw.randrange(days) * DAY),
        )
        for target in draw.choices(range(products), popularity, k=reviews)
    ]


def review(account, target, day, rating=5.0):
    return Item("review", rating=rating, target=target, account=account, created_at=float(START + day * DAY))


def steady_product(a_day, target="lamp", until=400):
    """Reviews by first-time buyers at that pace, over at least a month."""
    draw, days = random.Random(1), min(max(30, 30 / a_day), until)
    stars = draw.choices([1.0, 2.0, 3.0, 4.0, 5.0], [4, 4, 10, 27, 55], k=round(days * a_day))
    return [review(f"{target}-buyer-{n}", target, until - draw.uniform(0, days), star) for n, star in enumerate(stars)]


def slow_ring(members=8, targets=("product-20", "product-25", "product-30", "product-35"), name="member"):
    """Too slow to be a burst."""
    return [
        review(f"{name}-{member}", target, 400 + (member * 5 + index * 3) % 40)
        for member in range(members)
        for index, target in enumerate(targets)
    ]


def records(items, prefix="r"):
    return [
        {
            "external_id": f"{prefix}{number}",
            "author_id": item.account,
            "target_id": item.target,
            "rating": item.rating,
            "created_at": datetime.fromtimestamp(item.created_at, UTC).isoformat(),
        }
        for number, item in enumerate(items)
    ]

"""Simulated accounts and reviews with known labels."""

import numpy as np

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.reviews.earlier import replay_activity

PLAIN = "the lid handle cable box water hinge came after two weeks and it holds about a litre in our kitchen".split()  # noqa: SIM905
LOUD = "I my best ever amazing buy now must have wow totally".split()  # noqa: SIM905


def accounts(count, *, fake_share=0.25, seed=0):
    """Fakes follow many and are followed by few."""
    random = np.random.default_rng(seed)
    is_spam = random.random(count) < fake_share
    profiles = [
        {
            "followers": int(random.lognormal(2.5 if fake else 5.5, 0.8)),
            "following": int(random.lognormal(7 if fake else 5.5, 0.7)),
            "updates": int(random.lognormal(3, 1)),
            "region": str(random.choice(["North", "South", "Unknown"])),
        }
        for fake in is_spam
    ]
    return profiles, is_spam


def reviews(count, *, seed=0, spam_stars=(1, 5)):
    """Fakes are loud and unverified. Honest ratings are mostly high, and one honest review in ten is stars only."""
    random = np.random.default_rng(seed)
    is_spam = random.random(count) < 0.35
    items = []
    for row, fake in enumerate(is_spam):
        loud = random.random(random.integers(8, 30)) < (0.35 if fake else 0.08)
        text = " ".join(random.choice(LOUD if word else PLAIN) for word in loud).capitalize()
        text += "!" if random.random() < (0.7 if fake else 0.2) else "."
        items.append(
            Item(
                "review",
                text if fake or random.random() > 0.1 else "",
                rating=float(random.choice(spam_stars if fake else [1, 1, 3, 4, 4, 5, 5, 5])),
                verified=bool(random.random() < (0.15 if fake else 0.7)),
                target=f"product-{random.integers(12)}",
                account=f"author-{random.integers(count)}",
                created_at=1.7e9 + row * 7_200,
            )
        )
    replay_activity(items)
    return items, is_spam

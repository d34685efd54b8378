"""Gives reviews their account's and product's earlier activity: as they arrive, and in the same way for training."""

import math
from collections.abc import MutableMapping, Sequence

from chaffwall.classifiers.activity import DEBUT, NEWCOMER, NEWCOMER_SECONDS, NO_ACTIVITY, VERIFIED, Activity
from chaffwall.classifiers.item import Item


def extend_activity(
    review: Item, accounts: MutableMapping[str, Activity], products: MutableMapping[str, Activity], *, keep: bool = True
) -> None:
    """Give a review the activity that precedes it, then add it to that unless it is not to be kept."""
    if review.account is not None:
        review.account_activity = accounts.get(review.account, NO_ACTIVITY)
    if review.target is not None:
        review.product_activity = products.get(review.target, NO_ACTIVITY)
    if keep:
        author = author_bits(review)
        if review.account is not None:
            accounts[review.account] = review.account_activity.after(review.rating, review.created_at, author)
        if review.target is not None:
            products[review.target] = review.product_activity.after(review.rating, review.created_at, author)


def author_bits(review: Item) -> int:
    """For a review that has been given its account's activity."""
    earlier, at = review.account_activity, review.created_at
    is_new = not earlier.reviews or (at is not None and at - (earlier.first_at or -math.inf) < NEWCOMER_SECONDS)
    return (
        DEBUT * (review.account is not None and not earlier.reviews)
        | NEWCOMER * is_new
        | VERIFIED * bool(review.verified)
    )


def replay_activity(items: Sequence[Item]) -> tuple[dict[str, Activity], dict[str, Activity]]:
    """Give every review the activity that it met, in time order; return the last by account and by product."""
    accounts: dict[str, Activity] = {}
    products: dict[str, Activity] = {}
    for review in sorted((item for item in items if item.kind == "review"), key=lambda item: item.created_at or 0.0):
        extend_activity(review, accounts, products)
    return accounts, products

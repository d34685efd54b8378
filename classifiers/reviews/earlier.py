"""Gives reviews their account's and product's earlier activity: as they arrive, and in the same way for training."""

from collections.abc import MutableMapping, Sequence

from chaffwall.classifiers.activity import NO_ACTIVITY, Activity
from chaffwall.classifiers.item import Item


def extend_activity(
    review: Item, accounts: MutableMapping[str, Activity], products: MutableMapping[str, Activity], *, keep: bool = True
) -> None:
    """Give a review the activity that precedes it, then add it to that unless it is not to be kept."""
    debut = False
    if review.account is not None:
        review.account_activity = activity = accounts.get(review.account, NO_ACTIVITY)
        debut = activity.reviews == 0
        if keep:
            accounts[review.account] = activity.after(review.rating, review.created_at, debut=debut)
    if review.target is not None:
        review.product_activity = activity = products.get(review.target, NO_ACTIVITY)
        if keep:
            products[review.target] = activity.after(review.rating, review.created_at, debut=debut)


def replay_activity(items: Sequence[Item]) -> tuple[dict[str, Activity], dict[str, Activity]]:
    """Give every review the activity that it met, in time order; return the last by account and by product."""
    accounts: dict[str, Activity] = {}
    products: dict[str, Activity] = {}
    for review in sorted((item for item in items if item.kind == "review"), key=lambda item: item.created_at or 0.0):
        extend_activity(review, accounts, products)
    return accounts, products

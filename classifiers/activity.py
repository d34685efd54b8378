"""What an account or a product had done before a review arrived.

The service keeps trails up to date as reviews come in, and training replays them, through the same `extend_trails`.
"""

import math
from collections.abc import MutableMapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from chaffwall.classifiers.item import Item

RECENT = 32


class Trail(NamedTuple):
    """Totals over all earlier reviews, and the last `RECENT` dated ones in order of arrival."""

    reviews: int = 0
    stars: Sequence[int] = (0, 0, 0, 0, 0)  # how many gave one star, two stars, ...
    first_at: float | None = None
    recent_times: Sequence[float] = ()
    recent_stars: Sequence[int] = ()  # 0 where there was no rating
    recent_debuts: Sequence[bool] = ()  # whether it was its account's first review

    def after(self, rating: float | None, at: float | None, *, debut: bool) -> "Trail":
        star = 0 if rating is None else math.floor(rating + 0.5)
        stars = list(self.stars)
        if star:
            stars[star - 1] += 1
        if at is None:
            return self._replace(reviews=self.reviews + 1, stars=stars)
        return Trail(
            self.reviews + 1,
            stars,
            at if self.first_at is None else min(self.first_at, at),
            (*self.recent_times[1 - RECENT :], at),
            (*self.recent_stars[1 - RECENT :], star),
            (*self.recent_debuts[1 - RECENT :], debut),
        )


NO_TRAIL = Trail()


def extend_trails(
    review: "Item", accounts: MutableMapping[str, Trail], products: MutableMapping[str, Trail], *, keep: bool = True
) -> None:
    """Give a review the trails that precede it, then add it to them unless it is not to be kept."""
    debut = False
    if review.account is not None:
        review.account_trail = trail = accounts.get(review.account, NO_TRAIL)
        debut = trail.reviews == 0
        if keep:
            accounts[review.account] = trail.after(review.rating, review.created_at, debut=debut)
    if review.target is not None:
        review.product_trail = trail = products.get(review.target, NO_TRAIL)
        if keep:
            products[review.target] = trail.after(review.rating, review.created_at, debut=debut)


def replay_trails(items: Sequence["Item"]) -> tuple[dict[str, Trail], dict[str, Trail]]:
    """Give every review the trails that it met, in time order; return the final ones by account and by product."""
    accounts: dict[str, Trail] = {}
    products: dict[str, Trail] = {}
    for review in sorted((item for item in items if item.kind == "review"), key=lambda item: item.created_at or 0.0):
        extend_trails(review, accounts, products)
    return accounts, products

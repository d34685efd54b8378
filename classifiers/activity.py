"""What an account or a product had done before a review arrived."""

from collections.abc import Sequence
from typing import NamedTuple

from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.ratings import star_of

RECENT = 32
NEWCOMER_SECONDS = 7 * DAY  # an account made for a job does several in its first days
# The bits that describe a review's author: its account's first review, a guest or a new account, a verified buyer.
DEBUT, NEWCOMER, VERIFIED = 1, 2, 4


class Activity(NamedTuple):
    """Totals over all earlier reviews, and the last `RECENT` dated ones in order of arrival."""

    reviews: int = 0
    stars: Sequence[int] = (0, 0, 0, 0, 0)  # how many gave one star, two stars, ...
    first_at: float | None = None
    recent_times: Sequence[float] = ()
    recent_stars: Sequence[int] = ()  # 0 where there was no rating
    recent_authors: Sequence[int] = ()

    def after(self, rating: float | None, at: float | None, author: int) -> "Activity":
        star = star_of(rating)
        stars = list(self.stars)
        if star:
            stars[star - 1] += 1
        if at is None:
            return self._replace(reviews=self.reviews + 1, stars=stars)
        return Activity(
            self.reviews + 1,
            stars,
            at if self.first_at is None else min(self.first_at, at),
            (*self.recent_times[1 - RECENT :], at),
            (*self.recent_stars[1 - RECENT :], star),
            (*self.recent_authors[1 - RECENT :], author),
        )

    def without(self, rating: float | None, at: float | None) -> "Activity":
        """As if that review had not come, except that older ones do not return to the recent."""
        star = star_of(rating)
        stars = [count - (count > 0 and place == star) for place, count in enumerate(self.stars, 1)]
        recent = list(zip(self.recent_times, self.recent_stars, self.recent_authors, strict=True))
        if same := [entry for entry in recent if entry[:2] == (at, star)]:
            recent.remove(same[-1])
        first_at = min((entry[0] for entry in recent), default=None) if at == self.first_at else self.first_at
        return Activity(max(0, self.reviews - 1), stars, first_at, *zip(*recent, strict=True))


NO_ACTIVITY = Activity()

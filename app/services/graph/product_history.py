"""A product's name, and how its rating moved with and without suspect reviews."""

from collections.abc import Collection
from itertools import groupby
from typing import NamedTuple

from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.graph import product_history


class Rating(NamedTuple):
    """The means of all reviews up to the end of a day."""

    day: int
    of_all: float
    without_suspects: float | None


def titles(db: Database, site: Site, targets: Collection[str]) -> dict[str, str]:
    """The start of the latest `context` sent with each, or else its id."""
    with db.read() as connection:
        found = product_history.contexts(connection, site.id, targets)
    return {target: (found.get(target) or "").strip().partition("\n")[0] or target for target in targets}


def ratings(db: Database, site: Site, target_id: str) -> list[Rating]:
    with db.read() as connection:
        days = product_history.stars_by_day(connection, site.id, target_id)
    history = []
    stars, reviews = [0.0, 0.0], [0, 0]  # of trusted reviews and of suspect ones
    for day, parts in groupby(days, key=lambda part: part.day):
        for part in parts:
            stars[part.suspect] += part.stars
            reviews[part.suspect] += part.reviews
        history.append(Rating(day, sum(stars) / sum(reviews), stars[0] / reviews[0] if reviews[0] else None))
    return history

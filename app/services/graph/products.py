"""Each product's name, and its rating with and without suspect reviews."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate

from sqlalchemy import Connection

from chaffwall.classifiers.ratings import Means
from chaffwall.errors import NotFound
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.engine.paging import Page
from chaffwall.store.graph import products


@dataclass(frozen=True)
class Product:
    """As of now. A review is suspect if it is labelled spam or, unlabelled, the filter or the last scan doubts it."""

    target_id: str
    reviews: int
    suspect_reviews: int
    rating: float | None
    rating_without_suspects: float | None
    moved: float | None


def get(db: Database, site: Site, target_id: str) -> Product:
    with db.read() as connection:
        found = _describe(connection, site, [target_id])
    if not found:
        raise NotFound("This site has no review of such a product.")
    return found[0]


def page(db: Database, site: Site, *, cursor: int | None = None, limit: int) -> Page[Product]:
    """The products that the last scan saw, those whose rating was moved most first."""
    with db.read() as connection:
        targets, cursor = products.page(connection, site.id, cursor=cursor, limit=limit)
        return Page(_describe(connection, site, targets), cursor)


def titles(db: Database, site: Site, targets: Collection[str]) -> dict[str, str]:
    """The start of the latest `context` sent with each, or else its id."""
    with db.read() as connection:
        found = products.contexts(connection, site.id, targets)
    return {target: (found.get(target) or "").strip().partition("\n")[0] or target for target in targets}


def history(db: Database, site: Site, target_id: str) -> dict[int, Means]:
    """The ratings at the end of each day that had a review, in order."""
    with db.read() as connection:
        by_day = products.tallies(connection, site.id, [target_id], products.DAY_WRITTEN)
    days = sorted(by_day)
    means = map(Means.of, accumulate(by_day[day] for day in days))
    return {int(day): mean for day, mean in zip(days, means, strict=True) if mean.rating}


def _describe(connection: Connection, site: Site, targets: Sequence[str]) -> list[Product]:
    found = products.tallies(connection, site.id, targets)
    return [
        Product(target, counts.total(), sum(n for (_, suspect), n in counts.items() if suspect), *Means.of(counts))
        for target in targets
        if (counts := found.get(target))
    ]

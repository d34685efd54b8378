"""Each product's rating, with and without suspect reviews."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from chaffwall.errors import NotFound
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.graph import products
from chaffwall.store.graph.products import Tally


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


def page(db: Database, site: Site, *, cursor: int | None = None, limit: int) -> tuple[list[Product], int | None]:
    """The products that the last scan saw, those whose rating was moved most first."""
    with db.read() as connection:
        targets = products.in_order(connection, site.id, after=cursor or 0, limit=limit + 1)
        return _describe(connection, site, targets[:limit]), (cursor or 0) + limit if len(targets) > limit else None


def _describe(connection: Connection, site: Site, targets: Sequence[str]) -> list[Product]:
    by_target = defaultdict(list)
    for tally in products.tallies(connection, site.id, targets):
        by_target[tally.target_id].append(tally)
    return [_product(target, by_target[target]) for target in targets if target in by_target]


def _product(target_id: str, tallies: Sequence[Tally]) -> Product:
    rating, without = _mean(tallies), _mean([tally for tally in tallies if not tally.suspect])
    return Product(
        target_id,
        sum(tally.reviews for tally in tallies),
        sum(tally.reviews for tally in tallies if tally.suspect),
        rating,
        without,
        None if rating is None or without is None else round(rating - without, 2),
    )


def _mean(tallies: Sequence[Tally]) -> float | None:
    rated = [(tally.rating, tally.reviews) for tally in tallies if tally.rating is not None]
    return round(sum(stars * count for stars, count in rated) / sum(count for _, count in rated), 2) if rated else None

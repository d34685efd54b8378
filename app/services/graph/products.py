"""Each product's name, the rating that shoppers see, and what undecided suspects do to it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.classifiers.ratings import Means, mean_of
from chaffwall.errors import NotFound
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.engine.paging import Page
from chaffwall.store.graph import products
from chaffwall.store.graph.products import Tally


@dataclass(frozen=True)
class Product:
    """As of now. A suspect has no label, and is held or, though published, doubted by the filter or the last scan.

    `rating` is that of the published reviews. `moved` is the difference that the suspects make if all are published.
    """

    target_id: str
    title: str
    reviews: int
    published_reviews: int
    suspect_reviews: int
    rejected_reviews: int
    rating: float | None
    rating_with_suspects: float | None
    rating_without_suspects: float | None
    moved: float | None


class ProductDay(NamedTuple):
    means: Means  # at its end, with and without the suspect and the rejected
    reviews: list[int]  # its own: trusted, suspect and rejected


def get(db: Database, site: Site, target_id: str) -> Product:
    if not (found := db.ask(_describe, site, [target_id])):
        raise NotFound("This site has no review of such a product.")
    return found[0]


def page(db: Database, site: Site, words: str = "", *, cursor: int | None = None, limit: int) -> Page[Product]:
    """The products that the last scan saw, those whose rating suspects move most first. A whole id finds any."""
    with db.read() as connection:
        targets, after = products.page(connection, site.id, words, cursor=cursor, limit=limit)
        return Page(_describe(connection, site, targets or ([] if cursor else [words.strip()])), after)


def history(db: Database, site: Site, target_id: str) -> dict[int, ProductDay]:
    """Each day that had a review, in order."""
    trusted, others, days = Counter[float | None](), Counter[float | None](), {}
    for day, tally in sorted(db.ask(products.tallies, site.id, [target_id], products.DAY_WRITTEN).items()):
        trusted += tally["trusted"]
        others += _suspects(tally) + tally["rejected"]
        counts = [part.total() for part in (tally["trusted"], _suspects(tally), tally["rejected"])]
        days[int(day)] = ProductDay(Means.of(trusted, others), counts)
    return days


def _describe(connection: Connection, site: Site, targets: Sequence[str]) -> list[Product]:
    found = products.tallies(connection, site.id, targets)
    titles = products.titles(connection, site.id, found.keys())
    return [_product(target, titles[target], found[target]) for target in targets if target in found]


def _product(target_id: str, title: str, tally: Tally) -> Product:
    published, suspects = tally["trusted"] + tally["doubted"], _suspects(tally)
    counts = (part.total() for part in (sum(tally.values(), Counter()), published, suspects, tally["rejected"]))
    reviews, shown, suspect, rejected = counts
    return Product(
        target_id, title, reviews, shown, suspect, rejected, mean_of(published), *Means.of(tally["trusted"], suspects)
    )


def _suspects(tally: Tally) -> Counter[float | None]:
    return tally["doubted"] + tally["held"]

"""Products' ratings, and the reviews that the last scan suspects."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import BigInteger, Connection, bindparam, case, delete, exists, func, insert, literal, select

from chaffwall.store.engine.dialects import Prepared, among
from chaffwall.store.tables import product_order, submissions, suspect_reviews


class Tally(NamedTuple):
    """A product's reviews that have one rating and one standing."""

    target_id: str
    rating: float | None
    suspect: bool
    reviews: int


_S = submissions.c
_SCANNED = exists().where(suspect_reviews.c.site_id == _S.site_id, suspect_reviews.c.submission_id == _S.id)
# A label settles whether a review is suspect. Without one, the filter or the last scan may have said so.
SUSPECT = case((_S.label.is_not(None), _S.label == "spam"), else_=(_S.judged != "ham") | _SCANNED)
_ADD_SUSPECTS = Prepared(insert(suspect_reviews).values({c.name: bindparam(c.name) for c in suspect_reviews.c}))
_ADD_ORDER = Prepared(insert(product_order).values({c.name: bindparam(c.name) for c in product_order.c}))


def tallies(connection: Connection, site_id: int, targets: Collection[str]) -> list[Tally]:
    column = submissions.c
    reviews = (
        select(column.target_id, column.rating, SUSPECT.label("suspect"))
        .where(column.site_id == site_id, among(column.target_id, targets))
        .where(column.kind == "review", ~column.superseded, ~column.removed)
        .subquery()
    )
    query = select(reviews, func.count()).group_by(*reviews.c)
    return [Tally(*row) for row in connection.execute(query)]


def in_order(connection: Connection, site_id: int, *, after: int, limit: int) -> list[str]:
    """Positions count from 1, without gaps."""
    wanted = product_order.c.site_id == site_id, product_order.c.position > literal(after, BigInteger)
    query = select(product_order.c.target_id).where(*wanted).order_by(product_order.c.position).limit(limit)
    return list(connection.scalars(query))


def replace(connection: Connection, site_id: int, suspects: Sequence[str], targets: Sequence[str]) -> None:
    for table in (suspect_reviews, product_order):
        connection.execute(delete(table).where(table.c.site_id == site_id))
    _ADD_SUSPECTS.many(connection, [(site_id, id_) for id_ in suspects])
    _ADD_ORDER.many(connection, [(site_id, position, target) for position, target in enumerate(targets, 1)])

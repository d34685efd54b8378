"""Products' ratings, and the reviews that the last scan suspects."""

from collections import Counter
from collections.abc import Collection, Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, Text, bindparam, case, delete, exists, func, insert, select

from chaffwall.classifiers.durations import DAY
from chaffwall.store.engine.dialects import Prepared, among, each
from chaffwall.store.engine.paging import Page, paged
from chaffwall.store.tables import product_order, submissions, suspect_reviews

_TITLE_LENGTH = 120
_S = submissions.c
_SCANNED = exists().where(suspect_reviews.c.site_id == _S.site_id, suspect_reviews.c.submission_id == _S.id)
# A label settles whether a review is suspect. Without one, the filter or the last scan may have said so.
SUSPECT = case((_S.label.is_not(None), _S.label == "spam"), else_=(_S.judged != "ham") | _SCANNED)
_ADD_SUSPECTS = Prepared(insert(suspect_reviews).values({c.name: bindparam(c.name) for c in suspect_reviews.c}))
_ADD_ORDER = Prepared(insert(product_order).values({c.name: bindparam(c.name) for c in product_order.c}))
DAY_WRITTEN = func.floor(func.coalesce(_S.created_at, _S.received_at) / DAY)


def tallies(
    connection: Connection, site_id: int, targets: Collection[str], by: ColumnElement[Any] = _S.target_id
) -> dict[Any, Counter[tuple[float | None, bool]]]:
    """For each value of `by`, the products' reviews by their rating and by whether they are suspect."""
    reviews = (
        select(by.label("part"), _S.rating, SUSPECT.label("suspect"))
        .where(_S.site_id == site_id, among(_S.target_id, targets), _S.kind == "review", ~_S.superseded, ~_S.removed)
        .subquery()
    )
    found: dict[Any, Counter[tuple[float | None, bool]]] = {}
    for part, rating, suspect, count in connection.execute(select(reviews, func.count()).group_by(*reviews.c)):
        found.setdefault(part, Counter())[rating, bool(suspect)] = count
    return found


def contexts(connection: Connection, site_id: int, targets: Collection[str]) -> dict[str, str | None]:
    names = each("targets", Text)
    latest = select(func.substr(_S.context, 1, _TITLE_LENGTH)).where(
        _S.site_id == site_id, _S.target_id == names.c.value
    )
    query = select(names.c.value, latest.order_by(_S.seq.desc()).limit(1).scalar_subquery())
    return dict(connection.execute(query, {"targets": targets}).all())


def page(connection: Connection, site_id: int, *, cursor: int | None, limit: int) -> Page[str]:
    query = select(product_order.c.target_id).where(product_order.c.site_id == site_id)
    return paged(connection, query, product_order.c.position, itemgetter(0), cursor=cursor, limit=limit, rising=True)


def replace(connection: Connection, site_id: int, suspects: Sequence[str], targets: Sequence[str]) -> None:
    for table in (suspect_reviews, product_order):
        connection.execute(delete(table).where(table.c.site_id == site_id))
    _ADD_SUSPECTS.many(connection, [(site_id, id_) for id_ in suspects])
    _ADD_ORDER.many(connection, [(site_id, position, target) for position, target in enumerate(targets, 1)])

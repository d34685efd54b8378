"""Rings and other groups, and the reviews that make them up."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, delete, insert, select

from chaffwall.classifiers.graph.rings.story import Vote
from chaffwall.domain import Label
from chaffwall.store.engine.dialects import among
from chaffwall.store.engine.paging import Page, paged, paged_by_size
from chaffwall.store.row import Submission
from chaffwall.store.submissions.queries import COLUMNS
from chaffwall.store.tables import RingRow, ring_reviews, rings, submissions

_SCANNED = submissions.alias("scanned")  # the version of a review that the last scan read
_AS_SCANNED = ring_reviews.join(
    _SCANNED, (_SCANNED.c.site_id == ring_reviews.c.site_id) & (_SCANNED.c.id == ring_reviews.c.submission_id)
)
# One that has been edited since counts in its live version.
_IS_ITS_LIVE_VERSION = (
    (submissions.c.site_id == _SCANNED.c.site_id)
    & (submissions.c.identity == _SCANNED.c.identity)
    & ~submissions.c.superseded
    & (_SCANNED.c.superseded | (submissions.c.version == _SCANNED.c.version))
)
_REVIEWS = _AS_SCANNED.join(submissions, _IS_ITS_LIVE_VERSION)


class Wanted(NamedTuple):
    bursts: bool | None = None  # only bursts, only the rest, or all
    account: str | None = None
    target_id: str | None = None


class RingReview(NamedTuple):
    id: str
    label: Label | None
    removed: bool
    vote: Vote


def get(connection: Connection, site_id: int, ring_id: str) -> RingRow | None:
    row = connection.execute(select(rings).filter_by(site_id=site_id, id=ring_id)).first()
    return RingRow(*row) if row else None


def page(connection: Connection, site_id: int, wanted: Wanted, *, cursor: int | None, limit: int) -> Page[RingRow]:
    """Those that still have a review."""
    given = ((_SCANNED.c.account, wanted.account), (_SCANNED.c.target_id, wanted.target_id))
    query = _having(site_id, *(column == value for column, value in given if value is not None))
    any_review = select(ring_reviews.c.ring_id).select_from(_REVIEWS)
    query = query.where(
        any_review.where(ring_reviews.c.site_id == site_id, ring_reviews.c.ring_id == rings.c.id).exists()
    )
    if wanted.bursts is not None:
        query = query.where((rings.c.kind == "burst") == wanted.bursts)
    return paged(connection, query, rings.c.position, RingRow._make, cursor=cursor, limit=limit, rising=True)


def every(connection: Connection, site_id: int, accounts: Collection[str] | None = None) -> list[RingRow]:
    """The strongest first; with `accounts`, only theirs."""
    query = _having(site_id) if accounts is None else _having(site_id, among(_SCANNED.c.account, accounts))
    return [RingRow(*row) for row in connection.execute(query.order_by(rings.c.position))]


def _having(site_id: int, *reviews: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    ids = select(ring_reviews.c.ring_id).select_from(_AS_SCANNED).where(_SCANNED.c.site_id == site_id)
    return select(rings).where(rings.c.site_id == site_id, *(rings.c.id.in_(ids.where(some)) for some in reviews))


def page_of_reviews(
    connection: Connection, site_id: int, ring_id: str, *, cursor: int | None, limit: int
) -> Page[Submission]:
    # Given a join, SQLite would read the whole site in order, to spare itself a sort.
    numbers = select(submissions.c.seq).select_from(_REVIEWS).correlate(None)
    numbers = numbers.where(ring_reviews.c.site_id == site_id, ring_reviews.c.ring_id == ring_id)
    query = select(*COLUMNS).where(submissions.c.site_id == site_id, among(submissions.c.seq, numbers))
    return paged_by_size(
        connection, query, submissions.c.seq, Submission._make, cursor=cursor, limit=limit, rising=True
    )


def holding(connection: Connection, site_id: int, submission_ids: Collection[str]) -> set[str]:
    """The ids of the rings that these submissions are part of."""
    scanned = select(_SCANNED.c.id).where(
        _IS_ITS_LIVE_VERSION, submissions.c.site_id == site_id, among(submissions.c.id, submission_ids)
    )
    query = select(ring_reviews.c.ring_id).where(
        ring_reviews.c.site_id == site_id, among(ring_reviews.c.submission_id, scanned)
    )
    return set(connection.scalars(query))


def reviews_of(connection: Connection, site_id: int, ring_ids: Collection[str]) -> defaultdict[str, list[RingReview]]:
    """By ring, in order of time. Deleted reviews are gone from their rings at once."""
    columns = submissions.c["id", "label", "removed", "account", "target_id", "rating", "created_at"]
    query = (
        select(ring_reviews.c.ring_id, *columns)
        .select_from(_REVIEWS)
        .where(ring_reviews.c.site_id == site_id, among(ring_reviews.c.ring_id, ring_ids))
        .order_by(submissions.c.created_at, submissions.c.seq)
    )
    by_ring = defaultdict(list)
    for ring_id, id_, label, removed, *vote in connection.execute(query).unique():  # a scan may read two versions
        by_ring[ring_id].append(RingReview(id_, label, removed, Vote(*vote)))
    return by_ring


def replace(
    connection: Connection, site_id: int, rows: Sequence[RingRow], reviews: Mapping[str, Sequence[str]]
) -> None:
    """`reviews` holds each ring's submission ids."""
    for table in (rings, ring_reviews):
        connection.execute(delete(table).where(table.c.site_id == site_id))
    if rows:
        connection.execute(insert(rings), [row._asdict() for row in rows])
        links = [
            {"site_id": site_id, "ring_id": row.id, "submission_id": id_} for row in rows for id_ in reviews[row.id]
        ]
        connection.execute(insert(ring_reviews), links)

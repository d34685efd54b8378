"""The reviews that the last scan suspects, and what reopened ones said before."""

from collections.abc import Collection, Iterable, Mapping

from sqlalchemy import Connection, delete, select

from chaffwall.store.engine.dialects import Upsert, among
from chaffwall.store.row import Submission
from chaffwall.store.tables import reopened_reviews, suspect_reviews

_SET = Upsert(suspect_reviews, "rests_on")
_REMEMBER = Upsert(reopened_reviews, "score", "signals")
_C = suspect_reviews.c


def replace(connection: Connection, site_id: int, rests_on: Mapping[str, str | None]) -> None:
    """By submission id, the account whose labels are the only cause, if there is one."""
    connection.execute(delete(suspect_reviews).filter_by(site_id=site_id))
    add(connection, site_id, rests_on)


def add(connection: Connection, site_id: int, rests_on: Mapping[str, str | None]) -> None:
    _SET.many(connection, [(site_id, *pair) for pair in rests_on.items()])


def causes_among(connection: Connection, site_id: int, accounts: Collection[str]) -> set[str]:
    """Those of these accounts on whose labels a suspicion rests."""
    query = select(_C.rests_on).where(_C.site_id == site_id, among(_C.rests_on, accounts))
    return set(connection.scalars(query.distinct()))


def drop_resting_on(connection: Connection, site_id: int, accounts: Collection[str]) -> list[str]:
    """Returns the reviews' ids."""
    query = delete(suspect_reviews).where(_C.site_id == site_id, among(_C.rests_on, accounts))
    return list(connection.scalars(query.returning(_C.submission_id)))


def remember(connection: Connection, rows: Iterable[Submission]) -> None:
    _REMEMBER.many(connection, [(row.site_id, row.id, row.score, row.signals) for row in rows])


def take_remembered(connection: Connection, site_id: int, ids: Collection[str]) -> dict[str, tuple[float, str]]:
    """By id, the score and the signals."""
    column = reopened_reviews.c
    query = delete(reopened_reviews).where(column.site_id == site_id, among(column.submission_id, ids))
    rows = connection.execute(query.returning(*column["submission_id", "score", "signals"]))
    return {id_: (score, signals) for id_, score, signals in rows}

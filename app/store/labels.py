"""The append-only log of labels."""

from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select

from chaffwall.store.engine.dialects import BulkInsert, among
from chaffwall.store.engine.paging import Page, paged
from chaffwall.store.tables import LabelEvent, Subject, labels, sites, suspect_labels

_INSERT = BulkInsert(labels, LabelEvent._fields)
_ABOUT = (
    labels.c.site_id == bindparam("site"),
    labels.c.subject == bindparam("about"),
    among(labels.c.subject_id, "ids"),
)


def last_number(connection: Connection, site_id: int) -> int:
    """Never less than what training has seen, even when the newest labels were erased with their submission."""
    newest = select(func.max(labels.c.number)).where(labels.c.site_id == site_id).scalar_subquery()
    found = connection.execute(select(newest, sites.c.trained_through).where(sites.c.id == site_id)).one()
    return int(max(found[0] or 0, found[1]))


def append(connection: Connection, events: Sequence[LabelEvent]) -> None:
    _INSERT.add(connection, events)


def about(connection: Connection, site_id: int, subject: Subject, ids: Collection[str]) -> list[LabelEvent]:
    """Oldest first."""
    values = {"site": site_id, "about": subject, "ids": ids}
    return sorted(LabelEvent._make(row) for row in connection.execute(select(labels).where(*_ABOUT), values))


def of_decision(connection: Connection, site_id: int, decision: str, *, after: int, limit: int) -> list[LabelEvent]:
    return _given(connection, site_id, after, limit, labels.c.decision == decision)


def by_actor(
    connection: Connection, site_id: int, actor: str, since: float, until: float, *, after: int, limit: int
) -> list[LabelEvent]:
    return _given(connection, site_id, after, limit, labels.c.actor == actor, labels.c.at >= since, labels.c.at < until)


def _given(
    connection: Connection, site_id: int, after: int, limit: int, *conditions: ColumnElement[bool]
) -> list[LabelEvent]:
    query = select(labels).where(labels.c.site_id == site_id, labels.c.label.is_not(None), *conditions)
    query = query.where(labels.c.number > after).order_by(labels.c.number).limit(limit)
    return [LabelEvent._make(row) for row in connection.execute(query)]


def erase(connection: Connection, site_id: int, subject: Subject, ids: Collection[str]) -> None:
    values = {"site": site_id, "about": subject, "ids": ids}
    numbers = select(labels.c.number).where(*_ABOUT)
    suspected = (suspect_labels.c.site_id == site_id, suspect_labels.c.label_number.in_(numbers))
    connection.execute(delete(suspect_labels).where(*suspected), values)
    connection.execute(delete(labels).where(*_ABOUT), values)


def replace_suspects(connection: Connection, site_id: int, suspects: Iterable[tuple[int, str]]) -> None:
    connection.execute(delete(suspect_labels).where(suspect_labels.c.site_id == site_id))
    rows = [{"site_id": site_id, "label_number": number, "reason": reason} for number, reason in suspects]
    if rows:
        connection.execute(insert(suspect_labels), rows)


def suspects(connection: Connection, site_id: int, *, cursor: int | None, limit: int) -> Page[tuple[LabelEvent, str]]:
    """The labels that the last retraining set aside, newest first, each with the reason."""
    same = (suspect_labels.c.site_id == labels.c.site_id) & (suspect_labels.c.label_number == labels.c.number)
    query = select(labels, suspect_labels.c.reason).join(suspect_labels, same).where(labels.c.site_id == site_id)
    number = suspect_labels.c.label_number
    return paged(
        connection, query, number, lambda row: (LabelEvent._make(row[:-1]), row[-1]), cursor=cursor, limit=limit
    )

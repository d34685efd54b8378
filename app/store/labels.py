"""The append-only log of labels and removals."""

from collections.abc import Collection, Iterable, Sequence
from itertools import count

from sqlalchemy import BigInteger, ColumnElement, Connection, Text, delete, func, insert, literal, or_, select

from chaffwall.store.decisions import IMPORT_BY, by_id
from chaffwall.store.engine.dialects import BulkInsert, among, each
from chaffwall.store.engine.paging import Page, paged
from chaffwall.store.tables import (
    Decision,
    LabelEvent,
    MarkValue,
    Subject,
    accounts,
    labels,
    sites,
    submissions,
    suspect_labels,
)

_INSERT = BulkInsert(labels, LabelEvent._fields)
UNDO_OF = "undo of "
"""Starts the `decision` of the entries that take a decision back."""


def last_number(connection: Connection, site_id: int) -> int:
    """Never less than what training has seen, even when the newest labels were erased with their submission."""
    newest = select(func.max(labels.c.number)).where(labels.c.site_id == site_id).scalar_subquery()
    found = connection.execute(select(newest, sites.c.trained_through).where(sites.c.id == site_id)).one()
    return int(max(found[0] or 0, found[1]))


def append(
    connection: Connection,
    site_id: int,
    entries: Iterable[tuple[Subject, str, MarkValue | None, int | None]],
    decision: str,
    actor: str,
    at: float,
) -> list[LabelEvent]:
    """Each entry is a subject, its id, a label, and the number that it withdraws."""
    numbers = count(last_number(connection, site_id) + 1)
    events = [LabelEvent(site_id, next(numbers), *entry, decision, actor, at) for entry in entries]
    _INSERT.add(connection, events)
    return events


def on(connection: Connection, site_id: int, ids: Collection[str]) -> list[LabelEvent]:
    """Every entry on these submissions or accounts, oldest first."""
    return _events(connection, site_id, among(labels.c.subject_id, ids))


def about(connection: Connection, site_id: int, subject: Subject, ids: Collection[str]) -> list[LabelEvent]:
    return [event for event in on(connection, site_id, ids) if event.subject == subject]


def numbered(connection: Connection, site_id: int, numbers: Collection[int]) -> list[LabelEvent]:
    return _events(connection, site_id, among(labels.c.number, numbers))


def decisions_behind(connection: Connection, site_id: int, numbers: Collection[int]) -> dict[int, Decision]:
    """The decision that gave each of these labels."""
    given = numbered(connection, site_id, numbers) if numbers else []
    found = by_id(connection, site_id, {event.decision for event in given})
    return {event.number: found[event.decision] for event in given}


def _events(connection: Connection, site_id: int, wanted: ColumnElement[bool]) -> list[LabelEvent]:
    return sorted(map(LabelEvent._make, connection.execute(select(labels).where(labels.c.site_id == site_id, wanted))))


def in_force(log: Sequence[LabelEvent]) -> list[LabelEvent]:
    """Of the whole log of some subjects, the entries that no entry in force withdraws."""
    withdrawn, kept = set(), []
    for event in reversed(log):
        if event.number not in withdrawn:
            withdrawn.add(event.undoes)
            kept.append(event)
    return kept[::-1]


def standing(log: Sequence[LabelEvent]) -> dict[tuple[Subject, str], LabelEvent]:
    """The entry that counts for each subject: the newest in force."""
    return {(event.subject, event.subject_id): event for event in in_force(log) if event.label}


def moderated(connection: Connection, site_id: int, ids: Collection[str]) -> set[str]:
    """Those that a person has labelled, removed or restored, or whose label a person has withdrawn."""
    return {
        event.subject_id
        for event in in_force(on(connection, site_id, ids))
        if not (event.actor.startswith(IMPORT_BY) or event.decision.startswith(UNDO_OF))
    }


def numbers_of(connection: Connection, site_id: int, decision: str) -> list[tuple[str, int]]:
    """Each with its subject's id."""
    query = select(labels.c.subject_id, labels.c.number).filter_by(site_id=site_id, decision=decision)
    return [(subject_id, number) for subject_id, number in connection.execute(query.order_by(labels.c.number))]


def page(connection: Connection, site_id: int, decision: str, *, cursor: int | None, limit: int) -> Page[LabelEvent]:
    query = select(labels).where(labels.c.site_id == site_id, labels.c.decision == decision)
    return paged(connection, query, labels.c.number, LabelEvent._make, cursor=cursor, limit=limit, rising=True)


def first_subjects(connection: Connection, site_id: int, decisions: Collection[str]) -> dict[str, str]:
    ids = each(decisions, Text)
    own = select(labels.c.subject_id).where(labels.c.site_id == site_id, labels.c.decision == ids.c.value)
    found = connection.execute(select(ids.c.value, own.order_by(labels.c.number).limit(1).scalar_subquery()))
    return {decision: subject_id for decision, subject_id in found if subject_id}


def given_since(connection: Connection, site_id: int, number: int, *, other_than: str) -> set[str]:
    """The subjects of the labels after that number."""
    later = labels.c.site_id == site_id, labels.c.number > literal(number, BigInteger)
    query = select(labels.c.subject_id).where(*later, labels.c.label.in_({"spam", "ham"} - {other_than}))
    return set(connection.scalars(query))


def given_by(connection: Connection, site_id: int, actor: str, since: float, until: float) -> list[LabelEvent]:
    """An actor's labels that are in force, oldest first."""
    theirs = select(labels.c.subject_id).where(labels.c.site_id == site_id, labels.c.actor == actor)
    log = _events(connection, site_id, among(labels.c.subject_id, theirs.where(labels.c.at >= since)))
    labelling = (event for event in in_force(log) if event.label in ("spam", "ham") and event.actor == actor)
    return [event for event in labelling if since <= event.at < until]


def erase(connection: Connection, site_id: int, subjects: Collection[Subject], ids: Collection[str]) -> None:
    wanted = labels.c.site_id == site_id, labels.c.subject.in_(subjects), among(labels.c.subject_id, ids)
    numbers = select(labels.c.number).where(*wanted)
    suspected = (suspect_labels.c.site_id == site_id, suspect_labels.c.label_number.in_(numbers))
    connection.execute(delete(suspect_labels).where(*suspected))
    connection.execute(delete(labels).where(*wanted))


def replace_suspects(connection: Connection, site_id: int, suspects: Iterable[tuple[int, str]]) -> None:
    connection.execute(delete(suspect_labels).where(suspect_labels.c.site_id == site_id))
    rows = [{"site_id": site_id, "label_number": number, "reason": reason} for number, reason in suspects]
    if rows:
        connection.execute(insert(suspect_labels), rows)


def suspects(connection: Connection, site_id: int, *, cursor: int | None, limit: int) -> Page[tuple[LabelEvent, str]]:
    """The labels that the last retraining set aside and that still stand, newest first, each with the reason."""
    same = (suspect_labels.c.site_id == labels.c.site_id) & (suspect_labels.c.label_number == labels.c.number)
    query = select(labels, suspect_labels.c.reason).join(suspect_labels, same).where(labels.c.site_id == site_id)
    of_submission = select(submissions.c.id).where(submissions.c.id == labels.c.subject_id, ~submissions.c.superseded)
    of_account = select(accounts.c.account).where(accounts.c.account == labels.c.subject_id)
    stands = (
        rows.where(table.c.site_id == site_id, table.c.label_number == labels.c.number).exists()
        for rows, table in ((of_submission, submissions), (of_account, accounts))
    )
    query = query.where(or_(*stands))
    number = suspect_labels.c.label_number
    return paged(
        connection, query, number, lambda row: (LabelEvent._make(row[:-1]), row[-1]), cursor=cursor, limit=limit
    )

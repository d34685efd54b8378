"""Moderators' labels. The newest that has not been withdrawn is the one that counts."""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from sqlalchemy import Connection

from app.domain import FileRecord, Label
from app.errors import Conflict, NotFound
from app.ids import new_id
from app.services.submissions import record_changes, require
from app.store import accounts, audit, labels, submissions
from app.store.database import Database
from app.store.labels import Event, Subject
from app.store.sites import Site
from app.store.submission import Submission


class Decision(NamedTuple):
    """Labels given in one step, which `undo_decision` takes back in one."""

    id: str
    labelled: int


def give(
    db: Database,
    site: Site,
    ids: Collection[str],
    label: Label,
    actor: str,
    *,
    expected: Mapping[str, Label | None] | None = None,
) -> Decision:
    """Label submissions. `expected` holds the labels that the moderator saw; if one has changed, nothing is done."""
    with db.write(site.id) as connection:
        for row in require(connection, site, ids):
            if expected is not None and row.label not in (expected.get(row.id), label):
                raise Conflict(f"Another moderator has just marked this as {row.label or 'undecided'}.")
        return give_within(connection, site, "submission", dict.fromkeys(ids, label), actor)


def give_to_accounts(db: Database, site: Site, given: Mapping[str, Label], actor: str) -> Decision:
    with db.write(site.id) as connection:
        return give_within(connection, site, "account", given, actor)


def give_to_campaign(db: Database, site: Site, campaign: str, label: Label, actor: str) -> Decision:
    ids = [row.id for row in submissions.stream(db, site.id, submissions.Filter(campaign=campaign, superseded=False))]
    if not ids:
        raise NotFound("This site has no such campaign.")
    return give(db, site, ids, label, actor)


def give_within(
    connection: Connection,
    site: Site,
    subject: Subject,
    given: Mapping[str, Label],
    actor: str,
    decision: str | None = None,
) -> Decision:
    """For a caller that holds the site's write transaction. An actor who repeats a label adds nothing."""
    decision, now = decision or new_id(), time.time()
    standing = _standing(labels.about(connection, site.id, subject, given))
    numbers = count(labels.last_number(connection, site.id) + 1)
    events = [
        Event(site.id, next(numbers), subject, name, label, None, decision, actor, now)
        for name, label in given.items()
        if name not in standing or (standing[name].label, standing[name].actor) != (label, actor)
    ]
    labels.append(connection, events)
    _apply(connection, site, subject, {event.subject_id: event for event in events})
    return Decision(decision, len(events))


def label_imported(
    connection: Connection,
    site: Site,
    rows: Sequence[Submission],
    records: Mapping[str, FileRecord],
    actors: Mapping[str, str],
) -> list[Submission]:
    """Rows that are about to be added, with the labels and removals that their file gave them."""
    decision, now = new_id(), time.time()
    numbers = count(labels.last_number(connection, site.id) + 1)
    events, labelled = [], []
    for row in rows:
        record = records.get(row.id)
        if record and (record.label or record.removed):
            number = next(numbers) if record.label else None
            if number:
                events.append(
                    Event(site.id, number, "submission", row.id, record.label, None, decision, actors[row.id], now)
                )
            row = row.changed(label=record.label, label_number=number, removed=record.removed)
        labelled.append(row)
    labels.append(connection, events)
    return labelled


def undo(db: Database, site: Site, subject: Subject, subject_id: str, actor: str) -> None:
    """Withdraw the newest label, so that the one before it, if any, counts again."""
    with db.write(site.id) as connection:
        if subject == "submission":
            require(connection, site, [subject_id])
        standing = _standing(labels.about(connection, site.id, subject, [subject_id]))
        _withdraw(connection, site, list(standing.values()), actor)


def undo_decision(db: Database, site: Site, decision: str, actor: str) -> int:
    """Later labels by others on the same submissions stay."""
    with db.write(site.id) as connection:
        events = labels.of_decision(connection, site.id, decision)
        if not events:
            raise NotFound("This site has no such decision.")
        return _withdraw(connection, site, events, actor)


def revoke(db: Database, site: Site, giver: str, since: float, until: float, actor: str) -> int:
    """Withdraw every label that one moderator or key gave in a period."""
    with db.write(site.id) as connection:
        withdrawn = _withdraw(connection, site, labels.by_actor(connection, site.id, giver, since, until), actor)
        audit.note(connection, site.id, actor, "labels.revoke", giver=giver, since=since, until=until, labels=withdrawn)
    return withdrawn


def log_of(db: Database, site: Site, submission_id: str) -> list[Event]:
    with db.read() as connection:
        require(connection, site, [submission_id])
        return labels.about(connection, site.id, "submission", [submission_id])


def suspects(db: Database, site: Site, *, before: int | None, limit: int) -> list[tuple[Event, str]]:
    with db.read() as connection:
        return labels.suspects(connection, site.id, before=before, limit=limit)


def _standing(log: Sequence[Event]) -> dict[str, Event]:
    withdrawn = {event.undoes for event in log}
    return {event.subject_id: event for event in log if event.label and event.number not in withdrawn}


def _withdraw(connection: Connection, site: Site, given: Iterable[Event], actor: str) -> int:
    decision, now, total = new_id(), time.time(), 0
    by_subject: dict[Subject, list[Event]] = {}
    for event in given:
        by_subject.setdefault(event.subject, []).append(event)
    for subject, events in by_subject.items():
        log = labels.about(connection, site.id, subject, {event.subject_id for event in events})
        gone = {event.undoes for event in log}
        numbers = count(labels.last_number(connection, site.id) + 1)
        undoings = [
            Event(site.id, next(numbers), subject, event.subject_id, None, event.number, decision, actor, now)
            for event in events
            if event.number not in gone
        ]
        labels.append(connection, undoings)
        standing = _standing([*log, *undoings])
        _apply(connection, site, subject, {event.subject_id: standing.get(event.subject_id) for event in undoings})
        total += len(undoings)
    return total


def _apply(connection: Connection, site: Site, subject: Subject, standing: Mapping[str, Event | None]) -> None:
    given = {name: (event.label, event.number) if event else (None, None) for name, event in standing.items()}
    if subject == "account":
        accounts.set_labels(connection, site.id, given)
        return
    rows = submissions.by_id(connection, site.id, given).values()
    changes = [(row, row.changed(label=given[row.id][0], label_number=given[row.id][1])) for row in rows]
    record_changes(connection, site, changes, cause="moderator")

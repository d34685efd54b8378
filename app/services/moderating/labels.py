"""Moderators' labels. The newest that has not been withdrawn is the one that counts."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.domain import Label
from chaffwall.errors import NotFound
from chaffwall.ids import new_id
from chaffwall.services.moderating import ring_holds
from chaffwall.services.moderating.submissions import record_changes, require
from chaffwall.services.verdicts.text_marks import read_afresh
from chaffwall.store import accounts, audit, labels, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.tables import LabelEvent, Subject

LABELS_A_WRITE = 1_000  # a write holds its rows in memory, and keeps verdicts waiting


class Decision(NamedTuple):
    """Labels given in one step, which `undo_decision` takes back in one."""

    id: str
    labelled: int


def give(db: Database, site: Site, ids: Collection[str], label: Label, actor: str) -> Decision:
    with db.write(site.id) as connection:
        require(connection, site, ids)
        return give_within(connection, site, "submission", dict.fromkeys(ids, label), actor)


def give_to_accounts(db: Database, site: Site, given: Mapping[str, Label], actor: str) -> Decision:
    with db.write(site.id) as connection:
        return give_within(connection, site, "account", given, actor)


def give_to_campaign(db: Database, site: Site, campaign: str, label: Label, actor: str) -> Decision:
    ids = [row.id for row in submissions.stream(db, site.id, submissions.Filter(campaign=campaign, superseded=False))]
    if not ids:
        raise NotFound("This site has no such campaign.")
    decision, labelled = new_id(), 0
    for start in range(0, len(ids), LABELS_A_WRITE):
        with db.write(site.id) as connection:
            still_stored = submissions.by_id(connection, site.id, ids[start : start + LABELS_A_WRITE])
            given = dict.fromkeys(still_stored, label)
            labelled += give_within(connection, site, "submission", given, actor, decision).labelled
    return Decision(decision, labelled)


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
        LabelEvent(site.id, next(numbers), subject, name, label, None, decision, actor, now)
        for name, label in given.items()
        if name not in standing or (standing[name].label, standing[name].actor) != (label, actor)
    ]
    labels.append(connection, events)
    _apply(connection, site, subject, {event.subject_id: event for event in events})
    return Decision(decision, len(events))


def undo(db: Database, site: Site, subject: Subject, subject_id: str, actor: str) -> None:
    """Withdraw the newest label, so that the one before it, if any, counts again."""
    with db.write(site.id) as connection:
        if subject == "submission":
            require(connection, site, [subject_id])
        standing = _standing(labels.about(connection, site.id, subject, [subject_id]))
        _withdraw(connection, site, list(standing.values()), actor)


def undo_decision(db: Database, site: Site, decision: str, actor: str) -> int:
    """Later labels by others on the same submissions stay."""
    find = partial(labels.of_decision, site_id=site.id, decision=decision)
    if not db.ask(find, after=0, limit=1):
        raise NotFound("This site has no such decision.")
    return _withdraw_all(db, site, find, actor)


def revoke(db: Database, site: Site, giver: str, since: float, until: float, actor: str) -> int:
    """Withdraw every label that one moderator or key gave in a period."""
    find = partial(labels.by_actor, site_id=site.id, actor=giver, since=since, until=until)
    withdrawn = _withdraw_all(db, site, find, actor)
    with db.write(site.id) as connection:
        audit.note(connection, site.id, actor, "labels.revoke", giver=giver, since=since, until=until, labels=withdrawn)
    return withdrawn


def log_of(db: Database, site: Site, submission_id: str) -> list[LabelEvent]:
    with db.read() as connection:
        require(connection, site, [submission_id])
        return labels.about(connection, site.id, "submission", [submission_id])


def _standing(log: Sequence[LabelEvent]) -> dict[str, LabelEvent]:
    withdrawn = {event.undoes for event in log}
    return {event.subject_id: event for event in log if event.label and event.number not in withdrawn}


def _withdraw_all(db: Database, site: Site, find: Callable[..., list[LabelEvent]], actor: str) -> int:
    """Oldest first, so that no label that is about to go stands again meanwhile. If broken off, it can be repeated."""
    withdrawn = after = 0
    while True:
        with db.write(site.id) as connection:
            events = find(connection, after=after, limit=LABELS_A_WRITE)
            withdrawn += _withdraw(connection, site, events, actor)
        if len(events) < LABELS_A_WRITE:
            return withdrawn
        after = events[-1].number


def _withdraw(connection: Connection, site: Site, given: Iterable[LabelEvent], actor: str) -> int:
    decision, now, total = new_id(), time.time(), 0
    by_subject: dict[Subject, list[LabelEvent]] = {}
    for event in given:
        by_subject.setdefault(event.subject, []).append(event)
    for subject, events in by_subject.items():
        log = labels.about(connection, site.id, subject, {event.subject_id for event in events})
        gone = {event.undoes for event in log}
        numbers = count(labels.last_number(connection, site.id) + 1)
        undoings = [
            LabelEvent(site.id, next(numbers), subject, event.subject_id, None, event.number, decision, actor, now)
            for event in events
            if event.number not in gone
        ]
        labels.append(connection, undoings)
        standing = _standing([*log, *undoings])
        _apply(connection, site, subject, {event.subject_id: standing.get(event.subject_id) for event in undoings})
        total += len(undoings)
    return total


def _apply(connection: Connection, site: Site, subject: Subject, standing: Mapping[str, LabelEvent | None]) -> None:
    given = {name: (event.label, event.number) if event else (None, None) for name, event in standing.items()}
    if subject == "account":
        accounts.set_labels(connection, site.id, given)
        return
    rows = list(submissions.by_id(connection, site.id, given).values())
    changes = [
        (row, fresh.changed(label=given[row.id][0], label_number=given[row.id][1]))
        for row, fresh in zip(rows, read_afresh(rows), strict=True)  # an earlier release may have read it
    ]
    record_changes(connection, site, changes, cause="moderator")
    ring_holds.follow_labels(connection, site.id, given)

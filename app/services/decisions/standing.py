"""How a submission or an account stands: by the newest entry in the log that has not been withdrawn."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from chaffwall.errors import NotFound
from chaffwall.services.decisions import consequences
from chaffwall.services.verdicts.text_marks import read_afresh
from chaffwall.services.webhooks import outbox
from chaffwall.store import accounts, labels, submissions
from chaffwall.store.access import sites
from chaffwall.store.access.sites import Site
from chaffwall.store.row import Submission
from chaffwall.store.submissions import history
from chaffwall.store.tables import Decision, LabelEvent, MarkValue, Subject


class Mark(NamedTuple):
    """What a decision says of one submission or account."""

    subject: Subject
    subject_id: str
    value: MarkValue


def require(connection: Connection, site: Site, ids: Collection[str]) -> list[Submission]:
    rows = submissions.by_id(connection, site.id, ids)
    if len(rows) < len(set(ids)) or any(row.folder == "purged" for row in rows.values()):
        raise NotFound("This site has no such submission.")
    return list(rows.values())


def live_versions(connection: Connection, site: Site, rows: Sequence[Submission]) -> list[Submission]:
    """Each row or, where its author has edited it, the version that the site now has."""
    edited = {row.identity for row in rows if row.superseded}
    versions = history.versions(connection, site.id, edited) if edited else {}
    return [versions[row.identity][-1] if row.superseded else row for row in rows]


def record_changes(
    connection: Connection,
    site: Site,
    changes: Sequence[tuple[Submission, Submission]],
    *,
    cause: Literal["moderator", "scan", "recheck"],
) -> None:
    """The one way in which a stored submission's standing changes."""
    submissions.change(connection, changes)
    outbox.announce_changes(connection, site, changes, cause)


def give(connection: Connection, site: Site, decision: Decision, marks: Sequence[Mark]) -> tuple[int, int]:
    """Returns how many submissions and accounts were covered, and how many of them changed.

    A large decision takes a while. What was deleted meanwhile, or decided otherwise, is passed over.
    """
    log = labels.on(connection, site.id, {mark.subject_id for mark in marks})
    rows = submissions.by_id(connection, site.id, {mark.subject_id for mark in marks if mark.subject != "account"})
    standing = labels.standing(log)

    def still_applies(mark: Mark) -> bool:
        present = standing.get((mark.subject, mark.subject_id))
        is_overtaken = present and present.at > decision.at and present.label != mark.value
        return not is_overtaken and (mark.subject == "account" or mark.subject_id in rows)

    entries = [(*mark, None) for mark in marks if still_applies(mark)]
    added = labels.append(connection, site.id, entries, decision.id, decision.actor, decision.at)
    return len(_named(added)), _apply(connection, site, log, added, rows)


def withdraw(
    connection: Connection, site: Site, events: Sequence[LabelEvent], decision_id: str, actor: str, at: float
) -> tuple[int, int]:
    """Returns how many of these entries were still in force, and how many submissions and accounts changed.

    One that is already withdrawn is withdrawn once more, so that it stays so if the first withdrawal is undone.
    """
    log = labels.on(connection, site.id, {event.subject_id for event in events})
    rows = submissions.by_id(connection, site.id, {event.subject_id for event in events if event.subject != "account"})
    in_force = {event.number for event in labels.in_force(log)}
    entries = [(event.subject, event.subject_id, None, event.number) for event in events]
    added = labels.append(connection, site.id, entries, decision_id, actor, at)
    return sum(event.number in in_force for event in events), _apply(connection, site, log, added, rows)


def _named(events: Iterable[LabelEvent]) -> set[tuple[bool, str]]:
    return {(event.subject == "account", event.subject_id) for event in events}


def _apply(
    connection: Connection, site: Site, log: list[LabelEvent], added: list[LabelEvent], rows: dict[str, Submission]
) -> int:
    """Brings the submissions and accounts in line with the log, and counts those that now stand otherwise."""
    before, after = labels.standing(log), labels.standing([*log, *added])
    fresh = rows.copy()
    if sites.setup(connection, site.id).renewed_through is not None:  # an earlier release may have read them
        fresh = {row.id: row for row in read_afresh(list(rows.values()))}
    account_labels, changed = {}, []
    for event in added:
        name = event.subject_id
        was, now = before.get((event.subject, name)), after.get((event.subject, name))
        value, number = (now.label, now.number) if now else (None, None)
        if event.subject == "account":
            account_labels[name] = value, number
            changed += [event] if (was and was.label) != value else []
        elif name in rows:
            is_label = event.subject == "submission"
            change = {"label": value, "label_number": number} if is_label else {"removed": value == "removed"}
            fresh[name] = row = fresh[name].changed(**change)
            changed += [event] if (row.label, row.removed) != (rows[name].label, rows[name].removed) else []
    changes = [(row, fresh[row.id]) for row in rows.values() if row != fresh[row.id]]
    accounts.set_labels(connection, site.id, account_labels)
    record_changes(connection, site, changes, cause="moderator")
    record_changes(
        connection, site, consequences.follow(connection, site, changes, account_labels.keys()), cause="scan"
    )
    return len(_named(changed))

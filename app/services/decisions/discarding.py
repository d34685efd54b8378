"""Deletes the submissions that an undone import added. One that a person has decided since stays while that does."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from chaffwall.store import decisions, labels, privacy, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.graph import activity
from chaffwall.store.row import Submission
from chaffwall.store.submissions import history
from chaffwall.store.tables import Decision


def discard(connection: Connection, site: Site, undoing: Decision, ids: Collection[str]) -> Decision:
    """Of these submissions, those that only undone decisions concern. `undoing` comes back with its counts raised."""
    imported = [row for row in submissions.by_id(connection, site.id, ids).values() if row.import_id]
    if not imported:
        return undoing
    log = [
        event for event in labels.on(connection, site.id, [row.id for row in imported]) if event.subject != "account"
    ]
    concerning = {(event.subject_id, event.decision) for event in log} | {
        (row.id, row.import_id or "") for row in imported
    }
    found = decisions.by_id(connection, site.id, {decision_id for _, decision_id in concerning})
    kept = {name for name, decision_id in concerning if decision_id in found and not found[decision_id].undone_at}
    rows = [row for row in imported if row.id not in kept]
    if not rows:
        return undoing
    # Their labels go without a withdrawal, so this entry is what tells training and scans that something changed.
    undo_id = labels.UNDO_OF + undoing.id
    labels.append(connection, site.id, [("import", undoing.id, None, None)], undo_id, undoing.actor, undoing.at)
    submissions.erase(connection, site.id, rows)
    privacy.erase_mentions(connection, site.id, [row.id for row in rows])
    _restore_earlier_versions(connection, site, rows)
    _forget_activity(connection, site, [row for row in rows if row.kind == "review" and row.version == 1])
    withdrawn = sum(event.decision == undoing.id and event.subject_id not in kept for event in labels.in_force(log))
    return undoing.plus(withdrawn=withdrawn, deleted=len(rows))


def _restore_earlier_versions(connection: Connection, site: Site, rows: Sequence[Submission]) -> None:
    edited = {row.identity for row in rows if row.version > 1}
    latest = [versions[-1] for versions in history.versions(connection, site.id, edited).values()]
    submissions.change(connection, [(row, row.changed(superseded=False)) for row in latest if row.superseded])


def _forget_activity(connection: Connection, site: Site, reviews: Sequence[Submission]) -> None:
    known = activity.load(connection, site.id, {row.account for row in reviews}, {row.target_id for row in reviews})
    for row in reviews:
        for by_name, name in ((known.accounts, row.account), (known.products, row.target_id)):
            if name in by_name:
                by_name[name] = by_name[name].without(row.rating, row.created_at)
    activity.save(connection, site.id, known.accounts, known.products)

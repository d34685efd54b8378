"""Finding, removing and deleting stored submissions."""

from collections.abc import Collection, Sequence
from typing import Literal

from sqlalchemy import Connection

from chaffwall.errors import NotFound
from chaffwall.services.webhooks import outbox
from chaffwall.store import audit, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.row import Submission


def require(connection: Connection, site: Site, ids: Collection[str]) -> list[Submission]:
    rows = submissions.by_id(connection, site.id, ids)
    if len(rows) < len(set(ids)):
        raise NotFound("This site has no such submission.")
    return list(rows.values())


def get(db: Database, site: Site, submission_id: str) -> Submission:
    return db.ask(require, site, [submission_id])[0]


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


def set_removed(db: Database, site: Site, ids: Collection[str], removed: bool, actor: str) -> None:
    """Unpublish without teaching the filter, or take that back: rude is not spam."""
    with db.write(site.id) as connection:
        rows = [row for row in require(connection, site, ids) if row.removed != removed]
        record_changes(connection, site, [(row, row.changed(removed=removed)) for row in rows], cause="moderator")
        if rows:
            action = "submission.remove" if removed else "submission.restore"
            audit.note(connection, site.id, actor, action, ids=[row.id for row in rows])


def delete(db: Database, site: Site, submission_id: str, actor: str) -> None:
    """For good, with its labels and the versions that it replaced."""
    with db.write(site.id) as connection:
        [row] = require(connection, site, [submission_id])
        submissions.erase(connection, site.id, [row, *submissions.earlier_versions(connection, row)])
        audit.note(connection, site.id, actor, "submission.delete", id=submission_id)

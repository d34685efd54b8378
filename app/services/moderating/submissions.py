"""Finding and deleting stored submissions."""

from chaffwall.services.decisions.standing import live_versions, require
from chaffwall.store import audit, privacy, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.row import Submission


def get(db: Database, site: Site, submission_id: str) -> Submission:
    return db.ask(require, site, [submission_id])[0]


def live(db: Database, site: Site, submission_id: str) -> Submission:
    with db.read() as connection:
        return live_versions(connection, site, require(connection, site, [submission_id]))[0]


def delete(db: Database, site: Site, submission_id: str, actor: str) -> None:
    """For good, with its labels, the notes on it alone, and the versions that it replaced."""
    with db.write(site.id) as connection:
        [row] = require(connection, site, [submission_id])
        privacy.erase_submissions(connection, site.id, [row, *submissions.earlier_versions(connection, row)])
        audit.note(connection, site.id, actor, "submission.delete", id=submission_id)
    db.empty_log()

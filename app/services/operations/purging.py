"""Empties a folder without forgetting what its labels taught.

What nobody labelled is deleted. A labelled submission leaves every page, list, count and export, but is kept out of
sight for training and for recognising its copies, until its label is withdrawn or its author erased.
"""

import time
from collections.abc import Collection
from itertools import islice
from typing import Any, Literal, NamedTuple, TypeAlias

from chaffwall.chunking import in_chunks
from chaffwall.classifiers.durations import DAY
from chaffwall.services.access import sites
from chaffwall.services.operations import jobs
from chaffwall.settings import Settings
from chaffwall.store import audit, privacy, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.submissions import Filter
from chaffwall.store.tables import Job

Purgeable: TypeAlias = Literal["spam", "removed"]

JOB = "purge"
LESSONS_KEPT = 20_000  # the latest; a training uses about as many
_AT_ONCE, _ROWS_A_WRITE = 2_000, 500


class Purged(NamedTuple):
    purged: int
    job: Job | None  # which does the rest of a large folder


class _Order(NamedTuple):
    folder: Purgeable
    asked_at: float
    before: float | None


def purge(
    db: Database,
    site: Site,
    folder: Purgeable,
    older_than_days: float | None,
    actor: str,
    *,
    asked_at: float | None = None,
    at_once: int | None = _AT_ONCE,
) -> Purged:
    """What arrives after the call, or after `asked_at`, stays."""
    now = time.time()
    order = _Order(folder, asked_at or now, None if older_than_days is None else now - older_than_days * DAY)
    purged = _purge(db, site, order, actor, most=at_once)
    return Purged(purged, jobs.request(db, site, JOB, actor, order._asdict()) if purged == at_once else None)


def purge_rest(work: jobs.Work) -> dict[str, Any]:
    """The job."""
    return {"purged": _purge(work.db, work.site, _Order(**work.payload), work.actor, most=None)}


def forget(db: Database, site: Site, ids: Collection[str]) -> None:
    """Deletes those of these submissions that have been purged, and so what their labels taught."""
    with db.write(site.id) as connection:
        rows = submissions.by_id(connection, site.id, ids).values()
        privacy.erase_submissions(connection, site.id, [row for row in rows if row.folder == "purged"])


def keep_retention(db: Database, _: Settings) -> None:
    """A chore."""
    for site in sites.every(db):
        if days := sites.settings_of(db, site).spam_days:
            purge(db, site, "spam", days, jobs.SCHEDULE)
        _drop_spent_lessons(db, site)


def _purge(db: Database, site: Site, order: _Order, actor: str, most: int | None) -> int:
    folder, asked_at, before = order
    due = submissions.stream(db, site.id, Filter(folder=folder, received_before=asked_at, dated_before=before))
    ids, purged = (row.id for row in islice(due, most)), 0
    for some in in_chunks(ids, _ROWS_A_WRITE):
        with db.write(site.id) as connection:
            rows = [row for row in submissions.by_id(connection, site.id, some).values() if row.folder == folder]
            earlier = [old for row in rows if row.version > 1 for old in submissions.earlier_versions(connection, row)]
            kept = [row for row in (*rows, *earlier) if row.label]
            submissions.change(connection, [(row, row._replace(folder="purged", superseded=True)) for row in kept])
            privacy.erase_mentions(connection, site.id, [row.id for row in kept])
            privacy.erase_submissions(connection, site.id, [row for row in (*rows, *earlier) if not row.label])
        purged += len(rows)
    if purged:
        with db.write(site.id) as connection:
            audit.note(connection, site.id, actor, "folder.purge", folder=folder, submissions=purged)
        db.empty_log()
    return purged


def _drop_spent_lessons(db: Database, site: Site) -> None:
    newest_first = submissions.stream(db, site.id, Filter(folder="purged"), oldest_first=False)
    spent = (row.id for place, row in enumerate(newest_first) if place >= LESSONS_KEPT or not row.label)
    for some in in_chunks(spent, _ROWS_A_WRITE):
        forget(db, site, some)

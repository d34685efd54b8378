"""Renews stored fingerprints, bands and search terms after a release has changed how texts are read.

Labelled texts are renewed as the database is opened, so that labels never stop counting. A job does the rest.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from chaffwall.chunking import in_chunks
from chaffwall.classifiers.text import FEATURE_VERSION
from chaffwall.services.operations.jobs import Work
from chaffwall.services.verdicts.text_marks import read_afresh
from chaffwall.store import submissions
from chaffwall.store.access import sites
from chaffwall.store.engine.database import Database
from chaffwall.store.row import Submission
from chaffwall.store.submissions import Filter, browsing, search

JOB = "renew"
_ROWS_A_WRITE = 500


def renew_labelled(db: Database) -> None:
    """If it is broken off, the next start carries on: rows that are already right are not written again."""
    outdated = db.ask(sites.read_by_other_version, FEATURE_VERSION)
    for site_id in outdated:
        labelled = submissions.stream(db, site_id, Filter(label="any", with_purged=True))
        for rows in in_chunks(labelled, _ROWS_A_WRITE):
            _renew_marks(db, site_id, rows)
        with db.write(site_id) as connection:
            sites.revise(connection, site_id, feature_version=FEATURE_VERSION, renewed_through=0)


def is_due(connection: Connection, site: sites.Site) -> bool:
    return sites.setup(connection, site.id).renewed_through is not None


def renew_site(work: Work) -> dict[str, Any]:
    """The job. It goes through the search index's blocks, and a later attempt starts after the last that was done."""
    db, site_id, changed = work.db, work.site.id, 0
    while True:
        with db.read() as connection:
            done, last = sites.setup(connection, site_id).renewed_through, search.extent(connection, site_id).last
            following = search.texts_after(connection, site_id, done or 0, rows=1, characters=1)
        if done is None:
            return {"changed": changed}
        work.progress("Reading texts afresh", done, last)
        block = search.block_of(following[0].seq) if following else range(0)
        for start in block[::_ROWS_A_WRITE]:
            with db.read() as connection:
                end = min(start + _ROWS_A_WRITE, block.stop) - 1
                rows = browsing.between(connection, site_id, Filter(), start, end, limit=_ROWS_A_WRITE)
            changed += _renew_marks(db, site_id, [row for _, row in rows])
        indexing = db.ask(search.read_block, site_id, block)
        with db.write(site_id) as connection:
            work.confirm(connection)
            if search.replace_block(connection, site_id, block, indexing):
                sites.revise(connection, site_id, renewed_through=block[-1] if block.stop <= last and block else None)


def _renew_marks(db: Database, site_id: int, rows: Sequence[Submission]) -> int:
    stale = [row.id for row, fresh in zip(rows, read_afresh(rows), strict=True) if row != fresh]
    if stale:
        with db.write(site_id) as connection:
            present = list(submissions.by_id(connection, site_id, stale).values())
            submissions.change(connection, list(zip(present, read_afresh(present), strict=True)))
    return len(stale)

"""A scan's writes, each short, since verdicts wait for it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection

from chaffwall.chunking import in_chunks
from chaffwall.services.decisions.reopening import Change
from chaffwall.services.decisions.standing import record_changes
from chaffwall.services.operations.jobs import Work
from chaffwall.store import submissions
from chaffwall.store.row import Submission

ROWS_A_WRITE = 1_000


@contextmanager
def writing(work: Work) -> Iterator[Connection]:
    with work.db.write(work.site.id) as connection:
        work.confirm(connection)
        yield connection


def change_reviews(
    work: Work, ids: Iterable[str], change: Callable[[Connection, list[Submission]], Sequence[Change]]
) -> int:
    """Returns how many changed. Each is read again under the lock, as a moderator may have decided it meanwhile."""
    changed = 0
    for chunk in in_chunks(ids, ROWS_A_WRITE):
        with writing(work) as connection:
            rows = submissions.by_id(connection, work.site.id, chunk)
            changes = change(connection, [rows[id_] for id_ in chunk if id_ in rows])
            record_changes(connection, work.site, changes, cause="scan")
        changed += len(changes)
    return changed

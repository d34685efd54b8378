"""When each submission's standing last changed, for sites that ask instead of being told."""

import time
from collections.abc import Collection

from sqlalchemy import Connection, delete, func, select

from chaffwall.store.engine.dialects import Upsert, among
from chaffwall.store.tables import latest_changes

_C = latest_changes.c
_NOTE = Upsert(latest_changes, "number")


def last_number(connection: Connection, site_id: int) -> int:
    return connection.scalar(select(func.max(_C.number)).where(_C.site_id == site_id)) or 0


def note(connection: Connection, site_id: int, ids: Collection[str]) -> None:
    # Numbers keep up with the clock, so that a site's cursor is not ahead of them after a deletion or a restore.
    first = max(last_number(connection, site_id) + 1, time.time_ns() // 1_000)
    _NOTE.many(connection, [(site_id, id_, number) for number, id_ in enumerate(ids, first)])


def after(connection: Connection, site_id: int, number: int, limit: int) -> dict[str, int]:
    """Submissions' ids with their numbers, in the order of those."""
    query = select(_C.submission_id, _C.number).where(_C.site_id == site_id, _C.number > number)
    return dict(connection.execute(query.order_by(_C.number).limit(limit)).all())


def forget_changes(connection: Connection, site_id: int, ids: Collection[str]) -> None:
    connection.execute(delete(latest_changes).where(_C.site_id == site_id, among(_C.submission_id, ids)))

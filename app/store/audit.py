"""The trail of what admins and moderators did. Labels keep their own."""

import time
from typing import Any, NamedTuple

from sqlalchemy import Connection, insert, select

from chaffwall.store.tables import audit


class Entry(NamedTuple):
    seq: int
    actor: str
    action: str
    detail: dict[str, Any]
    at: float


def note(connection: Connection, site_id: int, actor: str, action: str, **detail: object) -> None:
    connection.execute(insert(audit).values(site_id=site_id, actor=actor, action=action, detail=detail, at=time.time()))


def page(connection: Connection, site_id: int, *, before: int | None, limit: int) -> list[Entry]:
    query = select(*audit.c[Entry._fields]).where(audit.c.site_id == site_id).order_by(audit.c.seq.desc()).limit(limit)
    return [Entry(*row) for row in connection.execute(query if before is None else query.where(audit.c.seq < before))]

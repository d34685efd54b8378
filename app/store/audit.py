"""The trail of what admins and moderators did. Labels keep their own."""

import time

from sqlalchemy import Connection, insert, select

from chaffwall.store.engine.paging import Page, paged
from chaffwall.store.tables import AuditEntry, audit


def note(connection: Connection, site_id: int, actor: str, action: str, **detail: object) -> None:
    connection.execute(insert(audit).values(site_id=site_id, actor=actor, action=action, detail=detail, at=time.time()))


def page(connection: Connection, site_id: int, *, cursor: int | None, limit: int) -> Page[AuditEntry]:
    query = select(*audit.c[AuditEntry._fields]).where(audit.c.site_id == site_id)
    return paged(connection, query, audit.c.seq, AuditEntry._make, cursor=cursor, limit=limit)

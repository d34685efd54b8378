"""The trail of what admins and moderators did. Labels keep their own."""

import time
from collections.abc import Collection

from sqlalchemy import Connection, insert, select, update

from chaffwall.store.engine.paging import Page, paged
from chaffwall.store.tables import AuditEntry, audit


def note(connection: Connection, site_id: int, actor: str, action: str, **detail: object) -> None:
    connection.execute(insert(audit).values(site_id=site_id, actor=actor, action=action, detail=detail, at=time.time()))


def page(connection: Connection, site_id: int, *, cursor: int | None, limit: int) -> Page[AuditEntry]:
    query = select(*audit.c[AuditEntry._fields]).where(audit.c.site_id == site_id)
    return paged(connection, query, audit.c.seq, AuditEntry._make, cursor=cursor, limit=limit)


def happened_since(connection: Connection, site_id: int, actions: Collection[str], since: float) -> bool:
    """It reads back no further than that time."""
    stops = audit.c.action.in_(actions) | (audit.c.at <= since)
    at = connection.scalar(
        select(audit.c.at).where(audit.c.site_id == site_id, stops).order_by(audit.c.seq.desc()).limit(1)
    )
    return at is not None and at > since


def blank_listed(connection: Connection, site_id: int, values: Collection[str]) -> None:
    """Takes an erased author's id or address out of the entries on lists."""
    listing = audit.c.site_id == site_id, audit.c.action.startswith("list.")
    for seq, detail in connection.execute(select(audit.c.seq, audit.c.detail).where(*listing)).all():
        if detail.get("value", "").lower() in values:
            connection.execute(
                update(audit).where(audit.c.seq == seq).values(detail={"kind": detail["kind"], "value": "(erased)"})
            )

"""API keys, of which only a hash is kept."""

import time
from typing import Any

from sqlalchemy import Connection, func, select, update

from chaffwall.store.tables import Key, keys

_KEYS = select(*keys.c[Key._fields])


def valid(connection: Connection, digest: str) -> Key | None:
    row = connection.execute(_KEYS.where(keys.c.digest == digest, keys.c.revoked_at.is_(None))).first()
    return Key(*row) if row else None


def of_site(connection: Connection, site_id: int) -> list[Key]:
    return [Key(*row) for row in connection.execute(_KEYS.where(keys.c.site_id == site_id).order_by(keys.c.id))]


def any_for_every_site(connection: Connection) -> bool:
    return connection.execute(_KEYS.where(keys.c.every_site).limit(1)).first() is not None


def count_revoked(connection: Connection) -> int:
    return connection.scalars(select(func.count(keys.c.revoked_at))).one()


def revoke(connection: Connection, key_id: str) -> None:
    connection.execute(
        update(keys).where(keys.c.id == key_id, keys.c.revoked_at.is_(None)).values(revoked_at=time.time())
    )


def set_options(connection: Connection, key_id: str, options: dict[str, Any]) -> None:
    connection.execute(update(keys).where(keys.c.id == key_id).values(options=options))

"""Who is told that a site's queue waits, and when they last were."""

from collections.abc import Mapping

from sqlalchemy import Connection, delete, select, update

from chaffwall.store.tables import Digest, digests


def of_site(connection: Connection, site_id: int) -> list[Digest]:
    return sorted(Digest(*row) for row in connection.execute(select(digests).where(digests.c.site_id == site_id)))


def due(connection: Connection, now: float) -> list[Digest]:
    return [Digest(*row) for row in connection.execute(select(digests).where(digests.c.due_at <= now))]


def change(
    connection: Connection, digest_id: str, changes: Mapping[str, object], *, if_due_at: float | None = None
) -> bool:
    chosen = update(digests).where(digests.c.id == digest_id)
    if if_due_at is not None:
        chosen = chosen.where(digests.c.due_at == if_due_at)
    return connection.execute(chosen.values(dict(changes))).rowcount > 0


def remove(connection: Connection, digest_id: str) -> None:
    connection.execute(delete(digests).where(digests.c.id == digest_id))

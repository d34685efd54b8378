"""Uploaded files, in parts, where every node's worker can reach them."""

from collections.abc import Collection, Iterator
from itertools import count
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select

from chaffwall.store.engine.database import Database
from chaffwall.store.engine.dialects import among
from chaffwall.store.tables import Job, jobs, sites, uploads

IMPORT_JOB, PREVIEW_JOB = "import", "import-preview"
BLANKED = "blanked"
"""In the payload of an import whose result no longer quotes its file."""


class Stored(NamedTuple):
    site_id: int
    id: str
    last_part: int
    grown_at: float


def add_part(connection: Connection, site_id: int, upload_id: str, part: int, data: bytes, now: float) -> None:
    connection.execute(insert(uploads).values(site_id=site_id, id=upload_id, part=part, created_at=now, data=data))


def parts(db: Database, site_id: int, upload_id: str) -> Iterator[bytes]:
    for part in count():
        if (data := db.ask(_get_part, site_id, upload_id, part)) is None:
            return
        yield data


def _get_part(connection: Connection, site_id: int, upload_id: str, part: int) -> bytes | None:
    wanted = (uploads.c.site_id == site_id, uploads.c.id == upload_id, uploads.c.part == part)
    data: bytes | None = connection.scalar(select(uploads.c.data).where(*wanted))
    return data


def drop_part(connection: Connection, site_id: int, upload_id: str, part: int) -> None:
    connection.execute(
        delete(uploads).where(uploads.c.site_id == site_id, uploads.c.id == upload_id, uploads.c.part == part)
    )


def previews(connection: Connection) -> list[Job]:
    """Of every site. Their results quote their files."""
    query = select(jobs).where(jobs.c.site_id.in_(select(sites.c.id)), jobs.c.kind == PREVIEW_JOB)
    return [Job(*row) for row in connection.execute(query)]


def drop_previews(connection: Connection, ids: Collection[str]) -> None:
    connection.execute(delete(jobs).where(among(jobs.c.id, ids)))


def quoting_imports(connection: Connection) -> list[Job]:
    """Of every site: those that have not ended, or whose results may still quote their files."""
    query = select(jobs).where(jobs.c.site_id.in_(select(sites.c.id)), jobs.c.kind == IMPORT_JOB)
    return [Job(*row) for row in connection.execute(query.where(jobs.c.payload[BLANKED].as_boolean().is_(None)))]


def stored(connection: Connection) -> list[Stored]:
    last = func.max(uploads.c.part), func.max(uploads.c.created_at)
    query = select(uploads.c.site_id, uploads.c.id, *last).group_by(uploads.c.site_id, uploads.c.id)
    return [Stored(*row) for row in connection.execute(query)]

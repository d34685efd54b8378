"""Uploaded files, in parts, where every node's worker can reach them."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, func, insert, select

from chaffwall.store.engine.dialects import among
from chaffwall.store.tables import Job, jobs, sites, uploads

PREVIEW_JOB = "import-preview"


def add_part(connection: Connection, site_id: int, upload_id: str, part: int, data: bytes, now: float) -> None:
    connection.execute(insert(uploads).values(site_id=site_id, id=upload_id, part=part, created_at=now, data=data))


def get_part(connection: Connection, site_id: int, upload_id: str, part: int) -> bytes | None:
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


def unwanted(connection: Connection, job_kind: str, *, before: float) -> list[tuple[int, str, int]]:
    """The site, id and last part of each upload that stopped growing before then, and that nobody waits for."""
    query = select(uploads.c.site_id, uploads.c.id, func.max(uploads.c.part)).group_by(uploads.c.site_id, uploads.c.id)
    resting = connection.execute(query.having(func.max(uploads.c.created_at) < before)).all()
    live = select(jobs.c.payload).where(jobs.c.state.in_(("queued", "running")), jobs.c.kind == job_kind)
    wanted = {payload["upload"] for payload in connection.scalars(live)} if resting else set()
    wanted |= {job.payload["upload"] for job in previews(connection)}
    return [(site_id, upload_id, last) for site_id, upload_id, last in resting if upload_id not in wanted]

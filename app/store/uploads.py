"""Uploaded files, in parts, where every node's worker can reach them."""

from sqlalchemy import Connection, delete, func, insert, select

from chaffwall.store.tables import jobs, uploads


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


def unwanted(connection: Connection, job_kind: str, *, before: float) -> list[tuple[int, str, int]]:
    """The site, id and last part of each upload that stopped growing before then, and that no job waits for."""
    query = select(uploads.c.site_id, uploads.c.id, func.max(uploads.c.part)).group_by(uploads.c.site_id, uploads.c.id)
    resting = connection.execute(query.having(func.max(uploads.c.created_at) < before)).all()
    live = select(jobs.c.payload).where(jobs.c.state.in_(("queued", "running")), jobs.c.kind == job_kind)
    wanted = {payload["upload"] for payload in connection.scalars(live)} if resting else set()
    return [(site_id, upload_id, last) for site_id, upload_id, last in resting if upload_id not in wanted]

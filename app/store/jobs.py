"""The job queue. A worker holds a job by a lease. Each change names its attempt, so a late worker changes nothing."""

import time

from sqlalchemy import BigInteger, Connection, cast, exists, func, select, update

from chaffwall.store.engine.paging import Page, paged_by_size
from chaffwall.store.tables import Job, JobState, jobs


def get(connection: Connection, job_id: str) -> Job | None:
    row = connection.execute(select(jobs).where(jobs.c.id == job_id)).first()
    return Job(*row) if row else None


def latest(connection: Connection, site_id: int, kind: str | None = None, limit: int = 1) -> list[Job]:
    query = select(jobs).where(jobs.c.site_id == site_id).order_by(jobs.c.created_at.desc()).limit(limit)
    return [Job(*row) for row in connection.execute(query.where(jobs.c.kind == kind) if kind else query)]


def page(connection: Connection, site_id: int, *, cursor: int | None, limit: int) -> Page[Job]:
    microseconds = cast(jobs.c.created_at * 1_000_000, BigInteger)
    query = select(jobs).where(jobs.c.site_id == site_id)
    return paged_by_size(connection, query, microseconds, Job._make, cursor=cursor, limit=limit)


def census(connection: Connection, site_id: int, *, since: float) -> list[tuple[str, JobState, int]]:
    """How many of the unfinished and the recent jobs there are, by kind and state."""
    wanted = jobs.c.finished_at.is_(None) | (jobs.c.created_at >= since)
    query = select(jobs.c.kind, jobs.c.state, func.count())
    rows = connection.execute(query.where(jobs.c.site_id == site_id, wanted).group_by(jobs.c.kind, jobs.c.state))
    return [(kind, state, total) for kind, state, total in rows]


def unfinished(connection: Connection, site_id: int) -> list[Job]:
    query = select(jobs).where(jobs.c.state.in_(("queued", "running")), jobs.c.site_id == site_id)
    return [Job(*row) for row in connection.execute(query)]


def next_free(connection: Connection) -> Job | None:
    """The oldest job that waits or whose worker fell silent, unless its site is busy with another of its kind."""
    now, other = time.time(), jobs.alias()
    busy = exists().where(
        other.c.state == "running",
        other.c.lease_until >= now,
        other.c.site_id == jobs.c.site_id,
        other.c.kind == jobs.c.kind,
    )
    query = select(jobs).where(jobs.c.state.in_(("queued", "running")), ~busy).order_by(jobs.c.created_at).limit(1)
    row = connection.execute(query).first()
    return Job(*row) if row else None


def change(connection: Connection, job: Job, **changes: object) -> bool:
    """False if the job has ended or passed to another attempt."""
    still_ours = (jobs.c.id == job.id, jobs.c.attempt == job.attempt, jobs.c.state == job.state)
    return connection.execute(update(jobs).where(*still_ours).values(**changes)).rowcount > 0

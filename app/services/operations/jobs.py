"""Asks for background work, and hands it to workers."""

import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection

from chaffwall.classifiers.item import Progress, no_progress
from chaffwall.errors import Conflict, NotFound
from chaffwall.ids import new_id
from chaffwall.settings import Settings
from chaffwall.store import audit, jobs
from chaffwall.store.access import sites
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import EVERY_SITE, Database, SiteBusy
from chaffwall.store.engine.paging import Page
from chaffwall.store.tables import Job, add_row

MAX_ATTEMPTS = 3
SCHEDULE = "schedule"
_RESTARTS = "restarts"  # in a payload: the attempts that were no fault of the job's
_SCHEDULING_SECONDS = 1  # then the other sites have their turns


@dataclass(frozen=True)
class Work:
    """What a job's function is given, whether a worker runs it or a command does."""

    db: Database
    settings: Settings
    site: Site
    actor: str
    payload: Mapping[str, Any] = field(default_factory=dict)
    progress: Progress = no_progress
    job: Job | None = None

    def confirm(self, connection: Connection) -> None:
        """Call in the transaction that stores the results, so that a worker whose job was taken over stores none."""
        if self.job and not jobs.change(connection, self.job, state="running"):
            raise Conflict("Another worker has taken this job over.")


def request(db: Database, site: Site, kind: str, actor: str, payload: Mapping[str, Any] | None = None) -> Job:
    """The same job, if it still waits, is not queued twice."""
    with db.write(site.id) as connection:
        audit.note(connection, site.id, actor, f"job.{kind}")
        for last in jobs.latest(connection, site.id, kind):
            if last.state == "queued" and last.payload == (payload or {}):
                return last
        return _add(connection, site, kind, actor, payload)


def schedule(db: Database, site: Site, kind: str, seconds: float, is_due: Callable[[Connection, Site], bool]) -> None:
    """Queue the job if it has work to do and none has been asked for lately. Of many nodes, one does."""

    def wanted(connection: Connection) -> bool:
        last = next(iter(jobs.latest(connection, site.id, kind)), None)
        idle_since = last.finished_at if last else sites.setup(connection, site.id).created_at
        return idle_since is not None and time.time() - idle_since >= seconds and is_due(connection, site)

    if not db.ask(wanted):
        return
    with suppress(SiteBusy), db.write(site.id, patience=_SCHEDULING_SECONDS) as connection:
        if wanted(connection):
            _add(connection, site, kind, SCHEDULE, None)


def restart(connection: Connection, site: Site, kinds: Collection[str]) -> None:
    """Running jobs of these kinds store nothing more, and start afresh."""
    for job in jobs.unfinished(connection, site.id):
        if job.state == "running" and job.kind in kinds:
            payload = job.payload | {_RESTARTS: job.payload.get(_RESTARTS, 0) + 1}
            jobs.change(connection, job, state="queued", payload=payload, lease_until=None, progress=None)


def _add(connection: Connection, site: Site, kind: str, actor: str, payload: Mapping[str, Any] | None) -> Job:
    job = Job(new_id(), site.id, kind, "queued", dict(payload or {}), None, None, actor, 0, None, time.time(), None)
    add_row(connection, job)
    return job


def get(db: Database, site: Site, job_id: str) -> Job:
    job = db.ask(jobs.get, job_id)
    if job is None or job.site_id != site.id:
        raise NotFound("This site has no such job.")
    return job


def latest(db: Database, site: Site, *, kind: str | None = None, limit: int) -> list[Job]:
    return db.ask(jobs.latest, site.id, kind, limit)


def page(db: Database, site: Site, *, cursor: int | None, limit: int) -> Page[Job]:
    return db.ask(jobs.page, site.id, cursor=cursor, limit=limit)


def claim(db: Database, lease_seconds: float) -> Job | None:
    if db.ask(jobs.next_free) is None:
        return None
    with db.write(EVERY_SITE) as connection:
        while job := jobs.next_free(connection):
            if job.attempt - job.payload.get(_RESTARTS, 0) >= MAX_ATTEMPTS:
                error = f"It was broken off {MAX_ATTEMPTS} times: by a lack of memory or disk space, or by an outage."
                jobs.change(connection, job, state="failed", result={"error": error}, finished_at=time.time())
            elif jobs.change(
                connection, job, state="running", attempt=job.attempt + 1, lease_until=time.time() + lease_seconds
            ):
                return jobs.get(connection, job.id)
    return None


def change(db: Database, job: Job, **changes: object) -> bool:
    """False if the job has ended or passed to another worker."""
    with db.write() as connection:  # one statement, which needs no site's lock
        return jobs.change(connection, job, **changes)

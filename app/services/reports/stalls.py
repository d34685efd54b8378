"""How far a site's background work is behind, for the metrics and the console."""

import time
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.classifiers.durations import HOUR
from chaffwall.services.graph.status import SCAN_JOB
from chaffwall.store import jobs
from chaffwall.store.submissions import search

_TOO_LONG_WAITING = HOUR / 6
_TOO_LONG_RUNNING = 3 * HOUR  # a scan of six million reviews takes minutes
_SCHEDULED = {"retrain": "retraining", SCAN_JOB: "graph scan"}
_CHECK = "Check that a worker is running, and read its log."


class Delays(NamedTuple):
    """The age in seconds of the oldest of each."""

    unindexed: float
    waiting_job: float  # queued, or left by its worker
    running_job: float


def delays(connection: Connection, site_id: int) -> Delays:
    now, waiting, running = time.time(), [0.0], [0.0]
    for job in jobs.unfinished(connection, site_id):
        is_tended = job.state == "running" and (job.lease_until or 0) >= now
        (running if is_tended else waiting).append(now - job.created_at)
    return Delays(now - (search.unindexed_since(connection, site_id) or now), max(waiting), max(running))


def warnings(connection: Connection, site_id: int) -> list[str]:
    behind, said = delays(connection, site_id), []
    if behind.unindexed > _TOO_LONG_WAITING:
        said.append(f"The search index is {behind.unindexed / 60:,.0f} minutes behind, so searches are slow. {_CHECK}")
    if behind.waiting_job > _TOO_LONG_WAITING:
        said.append(f"A background job has waited for {behind.waiting_job / 60:,.0f} minutes. {_CHECK}")
    if behind.running_job > _TOO_LONG_RUNNING:
        said.append(f"A background job is still running after {behind.running_job / HOUR:,.0f} hours. Read the log.")
    for kind, name in _SCHEDULED.items():
        for job in jobs.latest(connection, site_id, kind):
            if job.state == "failed":
                said.append(f"The last {name} failed. {(job.result or {}).get('error', '')}")
    return said

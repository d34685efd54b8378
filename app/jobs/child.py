"""Runs one job, in a process that ends with it."""

import logging
import multiprocessing
import os
import pkgutil
import signal
import threading
import time
from contextlib import nullcontext, suppress

from chaffwall import logs
from chaffwall.errors import Conflict, Refusal, Unavailable
from chaffwall.jobs.kinds import JOBS, SPREAD
from chaffwall.services.operations import jobs
from chaffwall.services.operations.cluster import spreading
from chaffwall.services.operations.jobs import Work
from chaffwall.settings import Settings
from chaffwall.store.access import sites
from chaffwall.store.engine.database import Database
from chaffwall.store.tables import Job

log = logging.getLogger(__name__)

_PROGRESS_SECONDS = 0.5


def run(settings: Settings, job: Job) -> None:
    os.nice(10)  # verdicts come first
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the worker decides what an interrupt means
    threading.Thread(target=_die_with_worker, daemon=True).start()
    logs.configure(settings.log_level)
    with suppress(Unavailable):  # the job is tried again
        perform(Database(settings.url), settings, job)


def perform(db: Database, settings: Settings, job: Job) -> None:
    reported = 0.0

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal reported
        if time.monotonic() - reported >= _PROGRESS_SECONDS:
            reported = time.monotonic()
            with suppress(Unavailable):
                if not jobs.change(db, job, progress={"stage": stage, "done": done, "total": total}):
                    raise Conflict("This job has been stopped, or started again.")

    try:
        site = db.ask(sites.get, job.site_id)
        work = Work(db, settings, site, job.actor, job.payload, progress, job)
        with spreading(settings) if job.kind in SPREAD else nullcontext():
            state, result = "done", pkgutil.resolve_name(JOBS[job.kind])(work)
    except Unavailable as outage:
        log.warning("Job %s (%s) was broken off: %s", job.id, job.kind, outage)
        return  # and is tried again
    except Refusal as refusal:
        state, result = "failed", {"error": str(refusal)}
    except Exception as error:
        log.exception("Job %s (%s) failed", job.id, job.kind)
        message = f"The job failed with {type(error).__name__}. The worker's log has the cause."
        state, result = "failed", {"error": message}
    jobs.change(db, job, state=state, result=result, progress=None, finished_at=time.time())
    log.info("A job ended", extra={"fields": {"job": job.id, "kind": job.kind, "state": state, "attempt": job.attempt}})


def _die_with_worker() -> None:
    if worker := multiprocessing.parent_process():
        worker.join()
        os._exit(1)

"""Takes jobs from the database, keeps their leases, and queues the scheduled ones."""

import logging
import multiprocessing
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.process import BaseProcess

from chaffwall.errors import Unavailable
from chaffwall.jobs import child
from chaffwall.jobs.kinds import CHORES, SCHEDULES
from chaffwall.services.access import sites
from chaffwall.services.operations import jobs
from chaffwall.settings import Settings
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.tables import Job

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.25
_SCHEDULE_SECONDS = 1.0
_SITES_A_TURN = 3  # so that hundreds of sites never stall the server that shares this process


@dataclass
class _Running:
    job: Job
    process: BaseProcess
    renewed: float


class Worker:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db, self._settings = db, settings
        self._running: list[_Running] = []
        self._unvisited: list[Site] = []
        self._stopping = threading.Event()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Works on threads while the block runs. Jobs still unfinished then go back to the queue."""
        tasks: list[tuple[Callable[[], object], float]] = [
            (self._tend, _TICK_SECONDS),
            (self._schedule, _SCHEDULE_SECONDS),
        ]
        tasks += [(partial(chore.run, self._db, self._settings), chore.seconds) for chore in CHORES]
        threads = [threading.Thread(target=self._repeat, args=task, daemon=True) for task in tasks]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            for thread in threads:
                thread.join(10)
            for running in self._running:
                with suppress(Unavailable):
                    # A deployment is no fault of the job's, and its process is dead before the number is used again.
                    self._release(running, attempt=running.job.attempt - 1)

    def _repeat(self, task: Callable[[], object], seconds: float) -> None:
        pause = min(seconds, 1.0)
        while not self._stopping.wait(pause):
            pause = seconds
            try:
                task()
            except Unavailable:
                pause = max(seconds, 1.0)
            except Exception:
                log.exception("A background task failed; it will be tried again")
                pause = max(seconds, 5.0)

    def _tend(self) -> None:
        lease = self._settings.job_lease_seconds
        for running in list(self._running):
            ours = running.process.is_alive()
            if ours and time.monotonic() - running.renewed > lease / 4:
                ours = jobs.change(self._db, running.job, lease_until=time.time() + lease)
                running.renewed = time.monotonic()
            if not ours:
                self._release(running)
                self._running.remove(running)
        while len(self._running) < self._settings.job_slots and (job := jobs.claim(self._db, lease)):
            process = multiprocessing.get_context("spawn").Process(target=child.run, args=(self._settings, job))
            process.start()
            self._running.append(_Running(job, process, time.monotonic()))

    def _release(self, running: _Running, **changes: object) -> None:
        """Ends the process and, unless the job has ended or passed to another worker, queues it again."""
        running.process.kill()
        running.process.join()
        jobs.change(self._db, running.job, state="queued", lease_until=None, progress=None, **changes)

    def _schedule(self) -> None:
        self._unvisited = self._unvisited or sites.every(self._db)
        visiting, self._unvisited = self._unvisited[:_SITES_A_TURN], self._unvisited[_SITES_A_TURN:]
        for site in visiting:
            for kind, schedule in SCHEDULES.items():
                jobs.schedule(self._db, site, kind, schedule.seconds(self._settings), schedule.is_due)

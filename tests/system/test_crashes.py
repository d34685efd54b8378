"""Processes that die at the worst moment."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from benchmarks.rig.processes import free_port, wait_until
from chaffwall.errors import Conflict
from chaffwall.services.learning import models
from chaffwall.services.operations import jobs
from chaffwall.services.verdicts.site_state import STARTER
from tests.support import CHAFFWALL, sqlite_only
from tests.system.test_serving import label_examples
from tests.system.traffic import Traffic

KILLS = int(os.environ.get("CHAFFWALL_TEST_KILLS", "50"))

DIE_WHILE_PROMOTING = """
import os, signal
from chaffwall.jobs.child import perform
from chaffwall.services.operations import jobs, startup
from chaffwall.settings import Settings
from chaffwall.store.access import sites

def revise_and_die(*arguments, revise=sites.revise, **changes):
    revise(*arguments, **changes)
    os.kill(os.getpid(), signal.SIGKILL)

sites.revise = revise_and_die
db = startup.open_database(Settings())
perform(db, Settings(), jobs.claim(db, lease_seconds=0))
"""


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_every_acknowledged_write_outlives_many_kills(environment, launch, db):
    port, moments = free_port(), random.Random(0)
    respawn = Path(__file__).with_name("respawn.py")
    servers = launch(sys.executable, "-P", respawn, "serve", "--port", port, stdout=subprocess.PIPE)

    with Traffic(f"http://127.0.0.1:{port}", pause=0) as traffic:
        server = int(servers.stdout.readline())
        for _ in range(KILLS):
            traffic.wait_for_more(15)  # more than the last server can have left on their way
            time.sleep(moments.uniform(0, 0.02))
            os.kill(server, signal.SIGKILL)
            server = int(servers.stdout.readline())
        traffic.wait_for_more()

    traffic.assert_stored_once(db)


@sqlite_only
def test_workers_do_not_outlive_a_killed_supervisor(serve):
    server = serve("--workers", "2")
    workers = psutil.Process(server.process.pid).children()

    server.process.kill()

    assert len(workers) >= 2
    wait_until(lambda: all(map(has_ended, workers)))


def test_a_job_outlives_its_workers_stop_and_death(launch, client, db, site, run_jobs):
    label_examples(client)
    job = jobs.request(db, site, "retrain", "test")

    def interrupt_training(ending, **variables):
        worker = launch(CHAFFWALL, "worker", **variables)
        wait_until(lambda: jobs.get(db, site, job.id).progress)
        children = psutil.Process(worker.pid).children()
        worker.send_signal(ending)
        wait_until(lambda: all(map(has_ended, children)))
        return worker.wait(), jobs.get(db, site, job.id)

    status, stopped = interrupt_training(signal.SIGTERM)
    assert (status, stopped.state, stopped.attempt) == (0, "queued", 0)

    _, orphaned = interrupt_training(signal.SIGKILL, CHAFFWALL_JOB_LEASE_SECONDS="3", CHAFFWALL_JOB_SLOTS="1")
    assert orphaned.state == "running"
    wait_until(lambda: time.time() > orphaned.lease_until)

    assert launch(sys.executable, "-c", DIE_WHILE_PROMOTING).wait() == -signal.SIGKILL
    assert models.history(db, site) == (STARTER, False, [])
    assert client.post("/v1/comments", json={"content": "Still here"}).json()["model"] == STARTER

    run_jobs()
    current, _, [training] = models.history(db, site)
    assert jobs.get(db, site, job.id).result["model"] == current == training.id
    assert client.post("/v1/comments", json={"content": "Still here"}).json()["model"] == current


def test_a_job_that_kills_every_worker_fails_and_a_late_worker_stores_nothing(db, site):
    job = jobs.request(db, site, "retrain", "test")
    first, *_ = (jobs.claim(db, lease_seconds=-1) for _ in range(jobs.MAX_ATTEMPTS))

    with pytest.raises(Conflict, match="taken this job over"), db.write(site.id) as connection:
        jobs.Work(db, None, site, "test", job=first).confirm(connection)
    assert jobs.claim(db, 60) is None
    assert jobs.get(db, site, job.id).state == "failed"

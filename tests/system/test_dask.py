"""A real scheduler and two workers, on loopback."""

import json
import sys
import time
from datetime import date, timedelta

import pytest
from joblib import Parallel, delayed

from benchmarks.rig.processes import free_port
from chaffwall.classifiers.graph.game import minimax
from chaffwall.errors import Unavailable
from chaffwall.jobs.child import perform
from chaffwall.services.learning import models
from chaffwall.services.operations import cluster, jobs
from chaffwall.settings import Settings
from chaffwall.store import models as model_store
from tests.app.cli.commands.test_evaluate import comment_rows
from tests.classifiers.graph.graphs import shop_rows
from tests.support import chaffwall, sqlite_only
from tests.system.test_serving import label_examples

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@sqlite_only
def test_a_cluster_gives_the_local_results_and_its_loss_is_noticed(launch, tmp_path, monkeypatch, client, db, site):
    from distributed import Client

    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    scheduler = launch(sys.executable, "-m", "dask", "scheduler", "--port", port, *LOOPBACK)
    for _ in range(2):
        launch(sys.executable, "-m", "dask", "worker", address, "--nthreads=1", "--no-nanny", *LOOPBACK)

    comments, reviews = tmp_path / "comments.jsonl", tmp_path / "reviews.csv"
    comments.write_text("".join(json.dumps(row) + "\n" for row in comment_rows(120)))
    rows = (f"u{who},p{what},{stars},{date(1970, 1, 1) + timedelta(day)}\n" for who, what, stars, day in shop_rows(600))
    reviews.write_text("author_id,target_id,rating,created_at\n" + "".join(rows))
    monkeypatch.setattr(minimax, "ROUNDS", 2)
    label_examples(client)

    def evaluate():
        return json.loads(chaffwall("evaluate", comments, "--split=target", "--jobs=1", "--json").stdout)

    def play():
        return json.loads(chaffwall("graph", "game", reviews, "--episodes=2", "--json").stdout)

    def retrain():
        jobs.request(db, site, "retrain", "test")
        perform(db, Settings(), jobs.claim(db, 60))
        with db.read() as connection:
            bundle = model_store.bundle(connection, models.history(db, site)[0])
        models.roll_back(db, site, "starter", "test")
        assert bundle
        return bundle

    locally = {task: task() for task in (evaluate, play, retrain)}
    monkeypatch.setenv("CHAFFWALL_DASK_SCHEDULER", address)
    with Client(address, timeout=120, set_as_default=False) as watcher:
        watcher.wait_for_workers(2, timeout=120)

        def tasks_run():
            return sum(watcher.run(lambda dask_worker: dask_worker.state.executed_count).values())

        for task, result in locally.items():
            before = tasks_run()
            assert task() == result, task.__name__
            assert tasks_run() > before, task.__name__

    with pytest.raises(Unavailable, match="Dask"), cluster.spreading(Settings()):
        results = Parallel(return_as="generator", batch_size=1)(delayed(time.sleep)(seconds) for seconds in (0, 600))
        next(results)
        scheduler.kill()
        next(results)

    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    assert evaluate() == locally[evaluate]

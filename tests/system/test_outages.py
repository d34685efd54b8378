"""What a server depends on fails: it says so, loses nothing, and recovers without a restart."""

import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import fields, is_dataclass, replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import islice
from threading import Thread

import numpy as np
import psutil
from sqlalchemy import select, update

from benchmarks.rig.processes import free_port, wait_until
from chaffwall.classifiers import bundle
from chaffwall.classifiers.model import Model
from chaffwall.services.access import key_cache
from chaffwall.services.learning import models
from chaffwall.services.verdicts import intake
from chaffwall.store import tables
from chaffwall.store.access import sites
from chaffwall.store.engine.database import Database
from tests.support import CHAFFWALL, finished_job, require, sqlite_only
from tests.system.test_serving import label_examples
from tests.system.traffic import Traffic


def readiness(client):
    return client.get("/readyz").status_code


def submit(client, number=0):
    return client.post("/v1/comments", json={"external_id": f"own-{number}", "content": "Which glue is best?"})


def with_short_arrays(fitted):
    """As if its features had changed and their version had not."""
    if is_dataclass(fitted):
        parts = {field.name: with_short_arrays(getattr(fitted, field.name)) for field in fields(fitted) if field.init}
        return replace(fitted, **parts)
    if isinstance(fitted, dict):
        return {name: with_short_arrays(part) for name, part in fitted.items()}
    return fitted[:-1] if isinstance(fitted, np.ndarray) and len(fitted) < 100 else fitted


def assert_refusing(server):
    wait_until(lambda: readiness(server.client) == 503)
    refused = submit(server.client)
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert server.client.get("/healthz").status_code == 200


@sqlite_only
def test_postgresql_crashes_turns_read_only_and_returns(own_postgres, serve):
    server = serve(CHAFFWALL_DATABASE_URL=own_postgres.url, CHAFFWALL_METRICS_KEY="m" * 32)

    with Traffic(server.url) as traffic:
        traffic.wait_for_more()
        own_postgres.stop("immediate")
        assert_refusing(server)
        scraped = server.client.get("/metrics", headers={"Authorization": f"Bearer {'m' * 32}"})
        assert "chaffwall_database_up 0" in scraped.text
        own_postgres.start()
        traffic.wait_for_more()

        own_postgres.stop("fast")
        own_postgres.start("-c default_transaction_read_only=on")
        assert_refusing(server)
        own_postgres.stop("fast")
        own_postgres.start()
        traffic.wait_for_more()
        wait_until(lambda: readiness(server.client) == 200)

    with closing(Database(own_postgres.url)) as db:
        traffic.assert_stored_once(db)


@sqlite_only
def test_a_full_disk_is_refused_until_there_is_room(serve, db):
    require(hasattr(psutil.Process, "rlimit"), "Linux, to limit another process's files")
    server = serve()
    process = psutil.Process(server.process.pid)
    unlimited = process.rlimit(psutil.RLIMIT_FSIZE)

    with Traffic(server.url) as traffic:
        traffic.wait_for_more()
        process.rlimit(psutil.RLIMIT_FSIZE, (4_000, unlimited[1]))  # less than a page, or a restarted log has room
        wait_until(lambda: traffic.statuses[503])
        assert_refusing(server)
        assert server.client.get("/v1/submissions").json()["items"]

        process.rlimit(psutil.RLIMIT_FSIZE, unlimited)
        traffic.wait_for_more()
        wait_until(lambda: readiness(server.client) == 200)

    traffic.assert_stored_once(db)


def test_overload_is_refused_at_once_and_a_stop_finishes_what_was_accepted(serve, db, site):
    server = serve(CHAFFWALL_QUEUE_LIMIT="5")

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", server.client.base_url.port)) == 0

    with ThreadPoolExecutor(12) as pool:
        with db.write(site.id):  # so that the server can finish nothing
            answers = as_completed([pool.submit(submit, server.client, number) for number in range(12)])
            assert [answer.result().status_code for answer in islice(answers, 7)] == [503] * 7
            assert readiness(server.client) == 503
            server.process.terminate()
            wait_until(lambda: not is_listening())
        accepted = [answer.result() for answer in answers]

    assert [answer.status_code for answer in accepted] == [201] * 5
    assert server.process.wait() == 0
    with db.read() as connection:
        stored = set(connection.scalars(select(tables.submissions.c.id)))
    assert stored == {answer.json()["id"] for answer in accepted}


@sqlite_only
def test_a_database_that_hangs_does_not_hold_every_caller(client, db, site, monkeypatch):
    monkeypatch.setattr(intake, "_STALLED_SECONDS", 0.2)
    with ThreadPoolExecutor(1) as pool:
        with db.write(site.id):
            first = pool.submit(submit, client, 1)
            wait_until(lambda: client.app_state["runtime"].intake.waiting)
            time.sleep(1)
            assert (submit(client, 2).status_code, readiness(client)) == (503, 503)
        assert first.result().status_code == 201
    assert submit(client, 2).status_code == 201

    monkeypatch.setattr(key_cache, "_PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(key_cache.keys, "authenticate", lambda *_: time.sleep(1))
    assert client.get("/v1/submissions", headers={"Authorization": "Bearer new"}).status_code == 503


@sqlite_only
def test_a_damaged_bundle_leaves_the_model_before_it_until_it_is_rebuilt(client, db, site, settings, run_jobs):
    label_examples(client)
    client.post("/v1/admin/retrain")
    run_jobs()
    sound, _, [training] = models.history(db, site)
    with db.write(site.id) as connection:
        row = connection.execute(tables.models.select()).one()._asdict()
        flipped = row["bundle"][:-9] + bytes([row["bundle"][-9] ^ 1]) + row["bundle"][-8:]
        connection.execute(tables.models.insert().values(row | {"id": "bad", "replaces": sound, "bundle": flipped}))
        sites.revise(connection, site.id, model_id="bad")

    assert (submit(client, 1).json()["model"], readiness(client)) == (training.id, 200)

    with db.write(site.id) as connection:
        model = bundle.loads(row["bundle"], Model)
        misshapen = row | {"id": "misshapen", "replaces": sound, "bundle": bundle.dumps(with_short_arrays(model))}
        connection.execute(tables.models.insert().values(misshapen))
        sites.revise(connection, site.id, model_id="misshapen")
    assert submit(client, 3).json()["model"] == training.id

    with db.write(site.id) as connection:
        connection.execute(update(tables.models).values(bundle=flipped))
    models.replace_unusable(db, settings)
    run_jobs()
    assert submit(client, 2).json()["model"] not in (sound, "bad", "misshapen", "starter")


@sqlite_only
def test_a_dead_webhook_receiver_delays_nothing_and_is_told_later(serve):
    client, port, told = serve().client, free_port(), []
    hook = client.post("/v1/admin/webhooks", json={"url": f"http://127.0.0.1:{port}/"}).raise_for_status().json()
    id_ = submit(client).json()["id"]

    assert client.put(f"/v1/submissions/{id_}/label", json={"label": "spam"}).status_code == 200
    wait_until(lambda: client.get(f"/v1/admin/webhooks/{hook['id']}/deliveries").json()["items"][0]["attempts"])
    assert (submit(client, 1).status_code, readiness(client)) == (201, 200)

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            told.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["data"])
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", port), Receiver) as receiver:
        Thread(target=receiver.handle_request, daemon=True).start()
        wait_until(lambda: told)
    assert (told[0]["id"], told[0]["verdict"]) == (id_, "spam")


@sqlite_only
def test_a_server_an_import_and_a_job_write_one_file_at_once(serve, launch, db, tmp_path):
    rows = [{"external_id": f"old-{n}", "content": f"Dowel {n} came loose after {n % 17} days"} for n in range(4000)]
    (tmp_path / "old.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    server = serve()
    label_examples(server.client)

    with Traffic(server.url, senders=2, pause=0.1) as traffic:
        job = server.client.post("/v1/admin/retrain").json()
        importing = launch(CHAFFWALL, "import", "old.jsonl")
        assert importing.wait() == 0, importing.log.read_text()
        assert finished_job(server.client, job)["state"] == "done"

    assert "added 4000" in importing.log.read_text()
    assert set(traffic.statuses) == {200, 201}
    with db.read() as connection:
        stored = set(connection.scalars(select(tables.submissions.c.external_id)))
    assert {row["external_id"] for row in rows} <= stored
    traffic.assert_stored_once(db)

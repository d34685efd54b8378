"""What is erased is gone from every byte that the service has written, whatever was running or was killed."""

import gzip
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter

import pytest
from sqlalchemy import event, update

from benchmarks.rig.processes import wait_until
from chaffwall import scratch
from chaffwall.classifiers.accounts.profiles import ProfileColumns
from chaffwall.jobs.child import perform
from chaffwall.services.graph import scan_job
from chaffwall.services.operations import jobs, leftovers, privacy
from chaffwall.services.transfer import batches
from chaffwall.store import tables
from tests.app.console.visiting import submit
from tests.shop import honest_shop, records, slow_ring
from tests.support import chaffwall, sqlite_only
from tests.system.stored_formats import contents

QUILL = {
    "author_id": "quill7",
    "author_name": "Quillfeather",
    "author_email": "quillmail@example.org",
    "author_url": "https://quillsite.example",
    "ip": "198.51.100.77",
    "device_id": "quillphone",
    "external_id": "quillpost",
    "content": "Quillwort grew all over my porch",
}
TRACES = ("quill", QUILL["ip"])
HOLD_A_COPY = """
import sys
from chaffwall.scratch import scratch_folder
with scratch_folder() as folder:
    (folder / "copy").write_text("quill")
    print(flush=True)
    sys.stdin.read()
"""
DIE_WHILE_BACKING_UP = """
import os, signal, sys
from pathlib import Path
from chaffwall.services.operations import backups
from chaffwall.settings import Settings
backups._sync = lambda _: os.killpg(0, signal.SIGKILL)
backups.back_up(Settings(), Path(sys.argv[1]))
"""


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def found_in(folder, *patterns):
    """In another process: closing a database's file here would drop SQLite's locks."""
    search = ["grep", "-raoihE", "|".join(patterns), folder]
    return set(subprocess.run(search, capture_output=True, text=True).stdout.split())


def traces(db, tmp_path):
    in_tables = {name for name, rows in contents(db).items() if any(trace in repr(rows).lower() for trace in TRACES)}
    return in_tables | found_in(tmp_path, *TRACES)


def erase(client):
    return client.post("/v1/admin/authors/erase", json={"author_id": "quill7"}).raise_for_status().json()


def upload(client, rows, pack=bytes):
    return client.post("/v1/admin/import", content=pack("\n".join(map(json.dumps, rows)).encode())).json()


def job_now(client, job):
    return client.get(f"/v1/admin/jobs/{job['id']}").json()


def test_an_erasure_reaches_uploads_results_webhooks_notes_and_lists(client, db, run_jobs, tmp_path):
    client.post("/v1/admin/webhooks", json={"url": "http://127.0.0.1:9/"}).raise_for_status()  # no worker sends
    id_ = client.post("/v1/reviews", json=QUILL | {"rating": 5, "target_id": "pot"}).json()["id"]
    client.put(f"/v1/submissions/{id_}/label", json={"label": "spam", "note": "Quill again"}).raise_for_status()
    client.put("/v1/accounts/quill7", json={"profile": {"town": "Quillby"}}).raise_for_status()
    for value in (QUILL["author_id"], QUILL["author_email"].upper()):
        client.post("/v1/admin/lists", json={"action": "block", "kind": "author", "value": value}).raise_for_status()
    done = upload(client, [{"content": "Fine"}, QUILL | {"rating": "Quillfeather says five"}])
    run_jobs()
    assert "Quillfeather" in job_now(client, done)["result"]["skipped_rows"][0]["cause"]
    waiting = [upload(client, [QUILL]), upload(client, [QUILL], gzip.compress), upload(client, [{"content": "Rye"}])]
    assert client.post("/v1/admin/authors/export", json={"author_id": "quill7"}).json()["list_entries"]
    assert traces(db, tmp_path) >= {"uploads", "jobs", "webhook_deliveries", "decisions", "list_entries", "trails"}

    erase(client)

    assert traces(db, tmp_path) == set()
    run_jobs()
    assert [job_now(client, job)["state"] for job in waiting] == ["failed", "failed", "done"]
    assert "author was erased" in job_now(client, waiting[0])["result"]["error"]
    assert job_now(client, done)["result"]["skipped_rows"][0]["line"] == 2
    for again in ({"author_id": "quill7"}, {"author_email": "Quillmail@example.org"}):
        assert client.post("/v1/comments?dry_run=true", json=again | {"content": "Hello"}).json()["verdict"] == "spam"


def test_an_import_that_is_running_does_not_bring_the_author_back(client, db, run_jobs, tmp_path, monkeypatch):
    job, store = upload(client, [QUILL]), batches.Importer.store
    monkeypatch.setattr(batches.Importer, "store", lambda *arguments: (erase(client), store(*arguments)))

    run_jobs()

    assert (job_now(client, job)["state"], traces(db, tmp_path)) == ("failed", set())


def test_a_scan_that_is_running_starts_again_however_often(client, db, site, settings, tmp_path, monkeypatch):
    ring = [row | {"device_id": "phone"} for row in records(slow_ring(name="quill7"), "ring")]
    submit(db, site, records(honest_shop(120, 40, 40)) + ring)
    names, scanned = [f"quill7-{member}" for member in range(8)], scan_job._scanned

    def scan_and_erase(*arguments):
        result = scanned(*arguments)
        for name in [names.pop(), names.pop()] if names else ():
            privacy.erase_author(db, site, privacy.Author(name), "test")
        return result

    monkeypatch.setattr(scan_job, "_scanned", scan_and_erase)
    job = client.post("/v1/admin/graph-scan").json()
    while claimed := jobs.claim(db, 60):
        perform(db, settings, claimed)

    assert (job_now(client, job)["state"], names, traces(db, tmp_path)) == ("done", [], set())


@sqlite_only
def test_a_deletion_and_the_blanking_of_addresses_leave_nothing_in_the_files(client, db, settings, tmp_path):
    client.post("/v1/admin/webhooks", json={"url": "http://127.0.0.1:9/"})
    id_ = client.post("/v1/comments", json=QUILL | {"author_id": None}).json()["id"]
    client.put(f"/v1/submissions/{id_}/label", json={"label": "spam"})

    privacy.blank_old_addresses(db, settings.model_copy(update={"address_days": 0}))
    assert found_in(tmp_path, "quillmail", QUILL["ip"], "quillwort") == {"Quillwort"}

    client.delete(f"/v1/submissions/{id_}")
    assert traces(db, tmp_path) == set()


@sqlite_only
def test_no_copy_of_a_row_is_left_where_sqlite_has_moved_it_from(client, db, tmp_path):
    dice = random.Random(1)
    rows = [
        (f"{dice.random():.6f}", f"{'gone' if n % 4 else 'kept'}{n:05}x{'.' * dice.randrange(200)}")
        for n in range(8000)
    ]
    with db.write(1) as connection:
        connection.exec_driver_sql("CREATE TABLE notes (place TEXT, note TEXT, PRIMARY KEY (place, note))")
        connection.exec_driver_sql("INSERT INTO notes VALUES (?, ?)", rows)
        gone = [row for row in rows if row[1].startswith("gone")]
        connection.exec_driver_sql("DELETE FROM notes WHERE place = ? AND note = ?", dice.sample(gone, len(gone)))
    db.empty_log()
    assert len(found_in(tmp_path, "gone[0-9]{5}x")) > 3  # in spite of secure_delete

    erase(client)

    with db.write(1) as connection:  # which would write its cached pages back
        connection.exec_driver_sql("UPDATE notes SET note = upper(note)")
    assert found_in(tmp_path, "gone[0-9]{5}x") == set()
    with db.read() as connection:
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
        left = connection.exec_driver_sql("SELECT place, lower(note) FROM notes").all()
    assert sorted(map(tuple, left)) == sorted(set(rows) - set(gone))


@sqlite_only
def test_an_imports_result_stops_quoting_after_a_day_and_its_file_goes_at_once(client, db, settings, run_jobs):
    job = upload(client, [{"content": "Fine"}, QUILL | {"rating": "Quillfeather says five"}])
    run_jobs()

    leftovers.sweep(db, settings)
    assert (contents(db)["uploads"], "Quill" in repr(job_now(client, job))) == ([], True)
    with db.write(1) as connection:
        connection.execute(update(tables.jobs).values(finished_at=time.time() - 90_000))
    leftovers.sweep(db, settings)

    result = job_now(client, job)["result"]
    assert (result["added"], result["skipped"], "Quill" in repr(result)) == (1, 1, False)


@sqlite_only
def test_a_stop_during_an_uploaded_import_leaves_no_file(serve, tmp_path, temporary):
    server = serve()
    upload(server.client, [QUILL | {"external_id": number} for number in range(30_000)])
    wait_until(lambda: found_in(temporary, "quillwort"))

    server.process.terminate()

    assert server.process.wait() == 0
    assert found_in(temporary, *TRACES) == set()
    chaffwall("authors", "erase", "--id", "quill7")
    assert found_in(tmp_path, *TRACES) == set()


@sqlite_only
def test_a_killed_backup_leaves_no_copy(db, tmp_path):
    (folder := tmp_path / "backups").mkdir()

    killed = subprocess.run([sys.executable, "-c", DIE_WHILE_BACKING_UP, folder / "a.db"], start_new_session=True)

    assert killed.returncode == -signal.SIGKILL
    wait_until(lambda: not any(folder.iterdir()), seconds=60)


def test_a_copy_that_outlived_its_machine_is_swept_and_one_in_use_is_not(temporary):
    (left := temporary / "chaffwall-unfinished-left").mkdir()
    (left / "copy").write_text("quill")
    with subprocess.Popen([sys.executable, "-c", HOLD_A_COPY], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as user:
        user.stdout.readline()
        scratch.sweep()
        assert (left.exists(), found_in(temporary, "quill")) == (False, {"quill"})
    assert os.listdir(temporary) == []  # noqa: PTH208


def test_one_authors_profile_never_stands_in_a_model_as_text():
    profiles = [{"town": "Quillby"}] * 9 + [{"town": "Leeds"}] * 3

    assert ProfileColumns.fit(profiles, ["quill7"] * 9 + ["a", "b", None]).choices == (("town", "leeds"),)


@sqlite_only
def test_an_authors_export_streams_and_reads_each_edit_a_fixed_number_of_times(db, site):
    def rows_read(author, edits):
        submit(db, site, [{"author_id": author, "external_id": author, "content": n} for n in range(1, edits + 1)])
        read = Counter()

        def count_rows(connection, *_):
            connection.row_factory = lambda _, row: read.update(["rows"]) or row

        event.listen(db.engine, "checkout", count_rows)
        pieces = list(privacy.export_author(db, site, privacy.Author(author), "test"))
        exported = json.loads(b"".join(pieces))["submissions"]
        assert [row["version"] for row in exported] == list(range(1, edits + 1))
        assert max(map(len, pieces)) < 100_000
        assert privacy.erase_author(db, site, privacy.Author(author), "test")["submissions"] == edits
        event.remove(db.engine, "checkout", count_rows)
        return read["rows"]

    assert 0 < rows_read("b", 600) < 2.2 * rows_read("a", 300)


@sqlite_only
def test_an_erasure_under_a_long_read_is_finished_at_the_stop(client, db, settings, tmp_path, caplog):
    client.post("/v1/comments", json=QUILL)
    with db.read() as reading:  # as a backup does
        reading.exec_driver_sql("BEGIN")
        reading.exec_driver_sql("SELECT count(*) FROM submissions").all()
        erase(client)
        assert "still in the database's files" in caplog.text and found_in(tmp_path, *TRACES)
        reading.exec_driver_sql("COMMIT")

    leftovers.clear_and_close(db, settings)

    assert found_in(tmp_path, *TRACES) == set()

import os
import re
import shutil
import subprocess
import sys

from benchmarks.rig.processes import wait_until
from tests.support import CHAFFWALL, finished_job, require, sqlite_only

TOPICS = ("oak", "pine", "glue", "hinges", "varnish", "dowels", "clamps", "chisels", "sanding", "drawers")
# Nothing that the starter knows: only a site's own labels can teach it.
SPAM = [f"Zorblat {a} for {b}, ask quimby about zorblat" for a in TOPICS for b in TOPICS[:4]]
HAM = [f"Did the {a} hold up better than the {b} for you?" for a in TOPICS for b in TOPICS[:4]]
UNSEEN = {"content": "quimby has zorblat"}


def label_examples(client):
    for label, texts in (("spam", SPAM), ("ham", HAM)):
        results = client.post("/v1/submissions/batch", json={"items": [{"content": t} for t in texts]}).json()[
            "results"
        ]
        client.post("/v1/decisions", json={"ids": [r["id"] for r in results], "label": label}).raise_for_status()


def judge_on_a_new_connection(client):
    return client.post("/v1/comments?dry_run=true", json=UNSEEN, headers={"Connection": "close"}).json()


@sqlite_only
def test_the_first_start_shows_a_key_once_and_a_curl_line_that_works(serve, tmp_path):
    require(shutil.which("curl"), "curl")
    fresh = {"CHAFFWALL_ADMIN_KEY": "", "CHAFFWALL_DATA_DIR": str(tmp_path / "fresh")}
    first = serve(**fresh).log.read_text()

    line = re.search(r"curl .*", first)[0]
    reply = subprocess.run(f"{line} --noproxy '*'", shell=True, capture_output=True, text=True, check=True)

    assert '"verdict":"ham"' in reply.stdout
    assert "cw_" in first
    assert "cw_" not in serve(**fresh).log.read_text()


def test_a_retrained_model_goes_live_in_every_worker_and_rolls_back(serve):
    client = serve("--workers", "2").client
    label_examples(client)
    before = judge_on_a_new_connection(client)

    job = finished_job(client, client.post("/v1/admin/retrain").json())

    assert (job["state"], job["result"]["promoted"]) == ("done", True)
    after = [judge_on_a_new_connection(client) for _ in range(10)]
    assert {verdict["model"] for verdict in after} == {job["result"]["model"]}
    assert after[0]["score"] > before["score"]
    assert client.post("/v1/admin/models/rollback").json() == {"model": "starter"}
    assert judge_on_a_new_connection(client)["score"] == before["score"]


@sqlite_only
def test_new_labels_start_a_retraining_by_themselves(serve):
    client = serve(CHAFFWALL_RETRAIN_SECONDS="0.5").client

    label_examples(client)

    wait_until(lambda: judge_on_a_new_connection(client)["model"] != "starter")


@sqlite_only
def test_neither_help_nor_a_server_loads_the_training_libraries(environment):
    profile = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    for command in ([CHAFFWALL, "--help"], [sys.executable, "-c", "import chaffwall.main, chaffwall.jobs.worker"]):
        imported = subprocess.run(command, env=profile, capture_output=True, text=True, check=True).stderr
        assert "chaffwall.errors" in imported
        assert not re.search(r"\| +(sklearn|scipy)\b", imported)

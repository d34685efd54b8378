"""One pass through the product. CI also runs it on the lowest versions of the libraries, so it needs no test tools."""

import json
import os
import subprocess

from tests.app.console.visiting import PASSWORD, SITE, sign_in
from tests.shop import honest_shop, records, slow_ring
from tests.support import CHAFFWALL, finished_job
from tests.system.test_serving import HAM, SPAM, UNSEEN


def run(*arguments, typed=""):
    command = [CHAFFWALL, *map(str, arguments)]
    done = subprocess.run(command, input=typed, env=os.environ, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_site_is_imported_trained_served_and_scanned(serve, tmp_path):
    rows = [{"content": text, "label": label} for label, texts in (("spam", SPAM), ("ham", HAM)) for text in texts]
    rows += records(honest_shop(400, 120, 50)) + records(slow_ring(), "ring")
    (history := tmp_path / "history.jsonl").write_text("\n".join(map(json.dumps, rows)))

    assert "serve" in run("--help")
    assert "--dry-run" in run("import", "--help")
    assert f"Read {len(rows)} rows" in run("import", history)
    assert json.loads(run("train", "--json"))["promoted"]
    run("users", "add", "ada", "owner", typed=PASSWORD)
    client = serve().client

    assert client.post("/v1/comments", json=UNSEEN).json()["verdict"] != "ham"
    assert finished_job(client, client.post("/v1/admin/graph-scan").json())["result"]["rings"]
    sign_in(client, "ada")
    for path in (SITE, f"{SITE}/queue", f"{SITE}/rings", "/openapi.json", "/metrics"):
        assert client.get(path).status_code == 200, path

"""Logs and metrics of real servers."""

import json
import logging
import stat

import psutil
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.rig.processes import wait_until
from chaffwall import logs
from tests.support import ADMIN_KEY, sqlite_only

TEXT = "My neighbour Quillfeather keeps bees"
METRICS_KEY = "a-metrics-key-for-tests-0123456789"


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def samples(answer):
    families = text_string_to_metric_families(answer.raise_for_status().text)
    return [sample for family in families for sample in family.samples]


def total(found, name, **labels):
    return sum(sample.value for sample in found if sample.name == name and labels.items() <= sample.labels.items())


def log_lines(server):
    return [json.loads(line) for line in server.log.read_text().splitlines() if line.startswith("{")]


@sqlite_only
def test_metrics_add_up_over_workers_and_keep_sites_apart(serve):
    server = serve("--workers", "2", CHAFFWALL_METRICS_KEY=METRICS_KEY, CHAFFWALL_ACCESS_LOG="true")
    client = server.client
    client.post("/v1/admin/sites", json={"name": "shop"})
    shop = bearer(client.post("/v1/admin/keys?site=shop", json={"role": "admin"}).json()["key"])
    client.post("/v1/reviews", json={"rating": 4}, headers=shop).raise_for_status()
    sent = []

    def both_workers_have_judged():
        sent.append(client.post("/v1/comments", json={"content": TEXT}, headers={"Connection": "close"}))
        judged = [line["process"] for line in log_lines(server) if line.get("route") == "/v1/comments"]
        if len(set(judged)) == 1:  # the kernel tends to wake the same one
            worker = psutil.Process(judged[0])
            worker.suspend()
            sent.append(client.post("/v1/comments", json={"content": TEXT}, headers={"Connection": "close"}))
            worker.resume()
        return len(set(judged)) == 2

    wait_until(both_workers_have_judged)
    wait_until(lambda: sum(line.get("route") == "/v1/comments" for line in log_lines(server)) == len(sent))

    everything = samples(client.get("/metrics", headers=bearer(METRICS_KEY)))
    assert total(everything, "chaffwall_request_seconds_count", route="/v1/comments", status="201") == len(sent)
    assert total(everything, "chaffwall_submissions", site="default") == len(sent)
    own = samples(client.get("/metrics", headers=shop))
    assert {sample.labels.get("site") for sample in own} == {"shop"}
    assert total(own, "chaffwall_submissions") == 1
    assert client.get("/v1/submissions", headers=bearer(METRICS_KEY)).status_code == 401


@sqlite_only
def test_logs_name_the_request_and_hold_no_key_and_no_text(serve, db):
    server = serve(CHAFFWALL_ACCESS_LOG="true", CHAFFWALL_LOG_LEVEL="debug", CHAFFWALL_DATABSE_URL="misspelt")
    client = server.client
    key = client.post("/v1/admin/keys", json={"role": "akismet"}).json()["key"]
    form = {"blog": "https://blog.example", "user_ip": "198.51.100.7", "comment_content": TEXT}
    for path, host in ((f"/akismet/{key}/1.1/comment-check", "a"), ("/1.1/comment-check", f"{key}.spam.example")):
        assert client.post(path, data=form, headers={"Host": host}).text in ("true", "false")
    client.get(f"/1.2/usage-limit?api_key={key}")
    client.get(f"/akismet/{key}/nowhere")
    client.get("/v1/accounts/Quillfeather")
    given = client.get("/healthz", headers={"X-Request-Id": "from-the-proxy.1"})
    odd = client.get("/healthz", headers={"X-Request-Id": TEXT})
    with db.write(0) as connection:
        connection.exec_driver_sql("UPDATE submissions SET rating = content")  # a fault that quotes the text
    failed = client.get("/v1/submissions")

    [fault] = wait_until(lambda: [line for line in log_lines(server) if "exception" in line])
    assert (failed.status_code, fault["request_id"]) == (500, failed.headers["X-Request-Id"])
    assert failed.headers["Connection"] == "close"
    assert any(frame.startswith("chaffwall.") for frame in fault["exception"][0]["frames"])
    assert given.headers["X-Request-Id"] == "from-the-proxy.1"
    routes = {line["request_id"]: line["route"] for line in log_lines(server) if "route" in line}
    assert routes["from-the-proxy.1"] == routes[odd.headers["X-Request-Id"]] == "/healthz"
    said = server.log.read_text() + client.get("/metrics").text
    assert "CHAFFWALL_DATABSE_URL is not a setting" in said
    assert not [secret for secret in (key, ADMIN_KEY, "Quillfeather", "198.51.100.7") if secret in said]


@sqlite_only
def test_by_default_requests_are_not_logged_and_the_data_is_private(serve, tmp_path):
    folder = tmp_path / "data"
    for path in (folder, *folder.iterdir()):
        path.chmod(0o755)
    server = serve()

    server.client.post("/v1/comments", json={"content": TEXT}).raise_for_status()

    assert not [line for line in log_lines(server) if "route" in line]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (folder, *folder.iterdir())} == {0}


def test_neither_an_exception_nor_another_librarys_message_brings_text_into_the_log():
    try:
        raise KeyError(TEXT) from ValueError(TEXT)
    except KeyError as error:
        said = f"Exception in callback deliver({TEXT!r})\nhandle: {TEXT}"
        record = logging.LogRecord("asyncio", logging.ERROR, "", 0, said, (), (KeyError, error, error.__traceback__))

    line = logs.JsonLines().format(record)

    assert "Quillfeather" not in line
    assert json.loads(line)["message"] == "Exception in callback deliver"
    assert [cause["type"] for cause in json.loads(line)["exception"]] == ["KeyError", "ValueError"]

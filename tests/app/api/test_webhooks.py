import asyncio
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from sqlalchemy import update
from standardwebhooks import Webhook, WebhookVerificationError

from benchmarks.rig.processes import wait_until
from chaffwall.services.webhooks import endpoints, sending
from chaffwall.store import webhooks as store
from tests.support import chaffwall, sqlite_only

HOOKS = "/v1/admin/webhooks"


class Receiver(BaseHTTPRequestHandler):
    """Keeps each request, and answers as the server's `status` says. None hangs up."""

    def do_POST(self):
        self.server.got.append((self.rfile.read(int(self.headers["content-length"])), dict(self.headers)))
        self.server.may_answer.wait(30)
        if self.server.status:
            with suppress(OSError):
                self.send_response(self.server.status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    servers = []

    def start():
        server = ThreadingHTTPServer(("127.0.0.1", 0), Receiver)
        server.got, server.status, server.may_answer = [], 204, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/hook"
        server.may_answer.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.may_answer.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def hook(client, receiver):
    def add(**options):
        server = receiver()
        added = client.post(HOOKS, json={"url": server.url, **options}).json()
        server.id, server.secret = added["id"], added["secret"]
        server.messages = lambda: [Webhook(server.secret).verify(*request) for request in server.got]
        server.log = lambda: client.get(f"{HOOKS}/{server.id}/deliveries").json()["items"]
        return server

    return add


@pytest.fixture
def send(db, settings):
    def run(*, without_waiting=False):
        if without_waiting:
            with db.write(1) as connection:
                connection.execute(update(store.webhooks).values(busy_until=0))
                connection.execute(update(store.deliveries).where(store.deliveries.c.due_at > 0).values(due_at=1))
        sending.send_due(db, settings)

    return run


def post(client, **fields):
    return client.post("/v1/comments", json={"content": "Which flour did you use?", **fields}).json()["id"]


def label(client, submission, value):
    client.put(f"/v1/submissions/{submission}/label", json={"label": value}).raise_for_status()


def test_a_changed_verdict_is_sent_signed_and_logged(client, hook, send):
    site = hook()
    submission = post(client, external_id="c-1", author_email="reader@example.org")
    label(client, submission, "ham")  # it was published already
    label(client, submission, "spam")

    send()
    send()

    [message] = site.messages()
    wanted = {"id": submission, "external_id": "c-1", "verdict": "spam", "previous": "ham", "cause": "moderator"}
    assert message["type"] == "verdict.changed" and message["data"].items() >= wanted.items()
    assert "flour" not in str(message) and "reader@" not in str(message)
    assert [(entry["state"], entry["attempts"], entry["status"]) for entry in site.log()] == [("delivered", 1, 204)]
    with pytest.raises(WebhookVerificationError):
        Webhook(site.secret).verify(site.got[0][0] + b" ", site.got[0][1])


def test_failures_back_off_keep_their_id_and_end(client, hook, send):
    site = hook()
    site.status = 500
    label(client, post(client), "spam")

    send()
    send()
    [first] = site.log()
    send(without_waiting=True)
    [second] = site.log()
    for _ in sending.RETRY_SECONDS:
        send(without_waiting=True)

    assert (first["state"], first["attempts"], first["error"]) == ("pending", 1, "It answered 500.")
    assert first["attempted_at"] < first["due_at"] < second["due_at"]
    assert (site.log()[0]["state"], len(site.got)) == ("failed", len(sending.RETRY_SECONDS) + 1)
    assert {headers["webhook-id"] for _, headers in site.got} == {first["id"]}


@sqlite_only
@pytest.mark.parametrize(("status", "cause"), [(307, "redirect"), (None, "request failed")])
def test_a_redirect_or_a_hang_up_is_a_failure_that_is_tried_again(client, hook, send, status, cause):
    site = hook()
    site.status = status
    client.post(f"{HOOKS}/{site.id}/ping")

    send()
    assert len(site.got) == 1 and cause in site.log()[0]["error"]

    site.status = 200
    send(without_waiting=True)
    assert site.log()[0]["state"] == "delivered"


def test_old_news_is_not_retried_after_newer(client, hook, send):
    site, submission = hook(), post(client)
    site.status = 503
    label(client, submission, "spam")
    send()

    site.status = 200
    client.delete(f"/v1/submissions/{submission}/label")
    send(without_waiting=True)

    assert [message["data"]["verdict"] for message in site.messages()] == ["spam", "ham"]
    assert [entry["state"] for entry in site.log()] == ["delivered", "replaced"]


@sqlite_only
def test_a_silent_address_times_out_and_holds_up_no_other(client, hook, send, monkeypatch):
    silent, prompt = hook(), hook()
    silent.may_answer.clear()
    client.post(f"{HOOKS}/{silent.id}/ping")
    with ThreadPoolExecutor() as pool:
        pool.submit(send)
        wait_until(lambda: silent.got)
        client.post(f"{HOOKS}/{prompt.id}/ping")
        wait_until(lambda: prompt.got)
        assert silent.log()[0]["attempts"] == 0
        silent.may_answer.set()

    silent.may_answer.clear()
    monkeypatch.setattr(sending, "TIMEOUT_SECONDS", 0.05)
    client.post(f"{HOOKS}/{silent.id}/ping")
    send()
    assert "No answer within" in silent.log()[0]["error"]


def test_workers_that_race_send_each_message_once_and_in_order(client, hook, send):
    site = hook()
    submissions = [post(client, content=f"Is step {n} right?") for n in range(8)]
    for submission in submissions:
        label(client, submission, "spam")

    with ThreadPoolExecutor() as pool:
        for sender in [pool.submit(send) for _ in range(3)]:
            sender.result()

    assert [message["data"]["id"] for message in site.messages()] == submissions


@sqlite_only
def test_items_entering_the_queue_are_announced_but_not_imports_or_dry_runs(client, hook, send, tmp_path):
    client.put("/v1/accounts/77/label", json={"label": "spam"})
    post(client, author_id="77", content="Before the webhook.")
    site, other = hook(events=["submission.held"]), hook()
    (tmp_path / "old.csv").write_text("author_id,content\n77,An old one.\n")
    chaffwall("import", tmp_path / "old.csv")
    client.post("/v1/comments?dry_run=true", json={"author_id": "77", "content": "A trial."})
    post(client)

    held = post(client, author_id="77")
    label(client, held, "ham")
    client.delete(f"/v1/submissions/{held}/label")
    send()

    assert [(m["type"], m["data"]["id"]) for m in site.messages()] == [("submission.held", held)] * 2
    assert [m["type"] for m in other.messages()] == ["verdict.changed"]


@sqlite_only
def test_akismets_callback_names_each_guid_of_an_edited_comment(client, hook, send):
    key = client.post("/v1/admin/keys", json={"role": "akismet"}).json()["key"]
    site = hook(akismet_key=key)
    first, edit = (post(client, external_id="c-1", content=text) for text in ("Is it rye?", "Is it all rye?"))
    label(client, edit, "spam")

    send()

    comments = [{"guid": guid, "result": "true"} for guid in (edit, first)]
    assert site.messages() == [{"key": key, "endpoint": "comment-check", "comments": comments}]
    assert key not in client.get(HOOKS).text + client.get("/v1/admin/audit").text + str(site.log())


@sqlite_only
def test_a_bad_webhook_is_refused_with_the_field_named(client, receiver):
    url = receiver().url
    for field, body in [
        *(("url", {"url": bad}) for bad in ("hook", "http://", url.replace("http", "ftp"), url + "\r\nX: y")),
        ("url", {"url": url.replace("//", "//me:secret@")}),
        ("events", {"url": url, "events": ["everything"]}),
        ("akismet_key", {"url": url, "akismet_key": "0123456789ab"}),
    ]:
        answer = client.post(HOOKS, json=body)
        assert (answer.status_code, answer.json()["detail"].startswith(field)) == (422, True), body


@sqlite_only
def test_only_the_sites_admin_sees_its_webhooks_and_other_sites_are_not_told(client, hook, send):
    site = hook()
    moderator = client.post("/v1/admin/keys", json={"role": "moderator"}).json()["key"]
    assert client.get(HOOKS, headers={"Authorization": f"Bearer {moderator}"}).status_code == 403
    assert site.secret not in client.get(HOOKS).text

    client.post("/v1/admin/sites", json={"name": "shop"})
    client.headers["X-Chaffwall-Site"] = "shop"
    label(client, post(client), "spam")
    send()

    assert site.got == []
    assert (
        client.get(f"{HOOKS}/{site.id}/deliveries").status_code
        == client.delete(f"{HOOKS}/{site.id}").status_code
        == 404
    )


def test_the_commands_and_the_end_of_the_log(client, receiver, send, db, settings):
    site = receiver()
    secret = chaffwall("webhooks", "add", site.url).stdout.strip()
    [listed] = json.loads(chaffwall("webhooks", "list", "--json").stdout)["items"]
    chaffwall("webhooks", "ping", listed["id"])
    send()
    endpoints.prune(db, settings)
    assert Webhook(secret).verify(*site.got[0])["type"] == "ping"
    assert "delivered" in chaffwall("webhooks", "log").stdout

    with db.write(1) as connection:
        connection.execute(update(store.deliveries).values(created_at=time.time() - endpoints.KEPT_SECONDS - 1))
    endpoints.prune(db, settings)
    assert "delivered" not in chaffwall("webhooks", "log").stdout

    chaffwall("webhooks", "ping", listed["id"])
    chaffwall("webhooks", "remove", listed["id"])
    send()
    assert (len(site.got), client.get(HOOKS).json()["items"]) == (1, [])


@pytest.mark.parametrize(("status", "state"), [(204, "delivered"), (500, "replaced")])
def test_the_log_tells_of_an_attempt_during_which_newer_news_came(client, hook, db, status, state):
    slow = hook()
    slow.status, path = (
        status,
        f"/v1/submissions/{client.post('/v1/comments', json={'content': 'Hi'}).json()['id']}/label",
    )
    slow.may_answer.clear()
    client.put(path, json={"label": "spam"})
    with ThreadPoolExecutor() as pool:
        sent = pool.submit(asyncio.run, sending.send_all(db))
        wait_until(lambda: slow.got)
        client.put(path, json={"label": "ham"})
        slow.may_answer.set()
        sent.result()

    assert [slow.log()[-1][name] for name in ("state", "attempts", "status", "due_at")] == [state, 1, status, None]

"""HTTP as clients speak it, to a real server. Its limits are made small here, and its patience short."""

import json
import select
import socket
import subprocess
import threading
from contextlib import ExitStack, suppress
from http.client import HTTPResponse

import httpx
import pytest
import uvicorn

from benchmarks.rig.processes import free_port, wait_until
from chaffwall.api import http_protocol
from chaffwall.api.http_protocol import BoundedProtocol
from chaffwall.main import create_app
from tests.support import ADMIN_KEY, require, sqlite_only

pytestmark = sqlite_only
SPAM = "Buy cheap viagra and win casino bonus money now at www.pills.example, click here"
KEYED = f"Host: a\r\nAuthorization: Bearer {ADMIN_KEY}\r\n"
UNFINISHED = b"POST /1.1/comment-check HTTP/1.1\r\nHost: a\r\nContent-Length: 3000000\r\n\r\n"


@pytest.fixture
def http(settings):
    """A client of a server on a thread. `connect` opens a raw connection, and sends it something."""
    port = free_port()
    config = uvicorn.Config(create_app(settings), port=port, http=BoundedProtocol, ws="none", log_config=None)
    config.timeout_keep_alive = 300
    server = uvicorn.Server(config)
    (thread := threading.Thread(target=server.run)).start()
    wait_until(lambda: server.started)
    with ExitStack() as stack:
        headers = {"Authorization": f"Bearer {ADMIN_KEY}"}
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=60, trust_env=False)

        def connect(data=b""):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", port), timeout=60))
            connection.sendall(data)
            return connection

        client.connect = connect
        yield stack.enter_context(client)
    server.should_exit = True
    thread.join()
    assert (BoundedProtocol._unfinished, BoundedProtocol._by_silence) == (0, {})


def answer_on(connection):
    answer = HTTPResponse(connection)
    answer.begin()
    return answer.status, answer.read()


def until_closed(connection):
    received = b""
    with suppress(ConnectionError):
        while more := connection.recv(65536):
            received += more
    return received


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("offer", ["h2c", "websocket"])
def test_an_offer_to_upgrade_is_ignored_and_the_body_read(http, offer, chunked):
    body = json.dumps({"content": SPAM})
    framed = f"Transfer-Encoding: chunked\r\n\r\n{len(body):x}\r\n{body}\r\n0\r\n\r\n"
    request = (
        f"POST /v1/comments?dry_run=true HTTP/1.1\r\n{KEYED}Connection: Upgrade, HTTP2-Settings\r\nUpgrade: {offer}\r\n"
        + (framed if chunked else f"Content-Length: {len(body)}\r\n\r\n{body}")
    ).encode()
    connection = http.connect()
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    for size in (len(request), request.index(b"\r\n\r\n") + 4, 7):  # whole, as Java sends it, and in crumbs
        for start in range(0, len(request), size):
            connection.sendall(request[start : start + size])
        status, verdict = answer_on(connection)
        assert (status, json.loads(verdict)["verdict"]) == (200, "spam")


def test_curl_with_http2_is_told_that_spam_is_spam(http):
    require(subprocess.run("curl --version | grep -q HTTP2", shell=True).returncode == 0, "curl with HTTP/2")
    key = http.post("/v1/admin/keys", json={"role": "akismet"}).json()["key"]
    address = f"{http.base_url}/akismet/{key}/1.1/comment-check"
    curl = ["curl", "--silent", "--noproxy", "*", "--http2", "--data-urlencode", f"comment_content={SPAM}", address]

    assert subprocess.check_output(curl) == b"true"


@pytest.mark.parametrize("body", [{}, {"json": {"comment_content": SPAM}}, {"params": {"blog": "https://a.example"}}])
def test_a_missing_comment_is_never_called_not_spam(client, body):
    key = client.post("/v1/admin/keys", json={"role": "akismet"}).json()["key"]

    answer = client.post(f"/akismet/{key}/1.1/comment-check", **body)

    assert (answer.text, "no comment" in answer.headers["x-akismet-debug-help"]) == ("invalid", True)
    assert client.get("/v1/submissions").json()["items"] == []


def test_silent_and_slow_clients_are_timed_out(http, monkeypatch, caplog):
    monkeypatch.setattr(http_protocol, "PATIENCE_SECONDS", 0.3)
    stalled = [http.connect(data) for data in (b"", b"POST /v1/comm", UNFINISHED + b"comment_content=a")]
    for start in (b"GET / HTTP/1.1\r\nCookie: ", UNFINISHED):
        trickling = http.connect(start)
        with pytest.raises(ConnectionError):
            wait_until(lambda: trickling.sendall(b"a"), seconds=60)  # noqa: B023

    assert [answer_on(connection)[0] for connection in stalled] == [408] * 3
    assert "too slow" in caplog.text


def test_a_client_that_reads_no_answer_is_timed_out(http, monkeypatch, caplog):
    monkeypatch.setattr(http_protocol, "PATIENCE_SECONDS", 0.3)

    connection = http.connect(b"GET /docs/static/swagger-ui-bundle.js HTTP/1.1\r\nHost: a\r\n\r\n" * 50)

    wait_until(lambda: "too slow" in caplog.text)
    assert until_closed(connection).count(b"HTTP/1.1 200 OK") < 50


def test_a_slow_answer_is_not_the_clients_fault(http, db, site, monkeypatch):
    assert http.get("/v1/stats").status_code == 200
    looks, look = [], BoundedProtocol._look
    monkeypatch.setattr(BoundedProtocol, "_look", lambda self: (looks.append(self), look(self)))
    with db.write(site.id):
        connection = http.connect(f"POST /v1/comments HTTP/1.1\r\n{KEYED}Content-Length: 2\r\n\r\n{{}}".encode())
        [waiting] = wait_until(
            lambda: [each for each in list(BoundedProtocol._by_silence) if not each._waits_for_client]
        )
        waiting._due = 0
        waiting.loop.call_soon_threadsafe(waiting._look)
        wait_until(lambda: looks)

    assert answer_on(connection)[0] == 201


def test_unfinished_bodies_have_a_bound_in_total_and_the_idlest_go(http, monkeypatch):
    monkeypatch.setattr(http_protocol, "PATIENCE_SECONDS", 300)
    monkeypatch.setattr(http_protocol, "MAX_UNFINISHED", 3_500_000)
    stalled = [http.connect(UNFINISHED) for _ in range(5)]
    for connection in stalled:
        with suppress(ConnectionError):
            connection.sendall(b"a" * 1_000_000)

    dropped = wait_until(lambda: len(ended := select.select(stalled, [], [], 0)[0]) >= 2 and ended)
    assert answer_on(dropped[0])[0] == 503
    assert BoundedProtocol._unfinished <= 4_000_000
    assert http.post("/v1/comments", json={"content": "word " * 20_000}).status_code == 201
    assert http.post("/v1/admin/import", content=b"content\n" + b"Hello\n" * 2_000_000).status_code == 202


def test_past_the_limit_on_connections_the_idlest_makes_room(http, monkeypatch):
    monkeypatch.setattr(http_protocol, "PATIENCE_SECONDS", 300)
    monkeypatch.setattr(http_protocol, "most_connections", lambda: 10)
    silent = [http.connect() for _ in range(30)]

    assert http.post("/v1/comments", json={"content": "Hello"}).status_code == 201
    assert [answer_on(connection)[0] for connection in silent[:20]] == [503] * 20


def test_a_few_pipelined_requests_are_answered_and_floods_of_requests_or_headers_are_not(http):
    health = b"GET /healthz HTTP/1.1\r\nHost: a\r\n"

    assert (
        until_closed(http.connect((health + b"\r\n") * 9 + health + b"Connection: close\r\n\r\n")).count(b"200 OK")
        == 10
    )
    assert until_closed(http.connect((health + b"\r\n") * 1000)).count(b"200 OK") < 1000
    assert answer_on(http.connect(health + b"a: b\r\n" * 1000 + b"\r\n"))[0] == 400

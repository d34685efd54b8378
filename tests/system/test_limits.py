"""Past each stated limit comes a clear refusal, from a server with little memory and processor time to spare."""

import json
import socket
from contextlib import suppress

import psutil

from chaffwall.api.gateway import MAX_BODY
from chaffwall.domain import MAX_BATCH, MAX_TEXT
from tests.support import ADMIN_KEY, require, sqlite_only

SPARE_BYTES, SPARE_SECONDS = 500_000_000, 20


def endless(server, head, piece):
    """The answer to a request that would be 2 GB long if the server kept listening."""
    with socket.create_connection(("127.0.0.1", server.client.base_url.port), timeout=60) as connection:
        connection.sendall(head)
        with suppress(OSError):
            for _ in range(2**31 // len(piece)):
                connection.sendall(piece)
                with suppress(BlockingIOError):
                    connection.setblocking(False)
                    return connection.recv(4096)
                connection.settimeout(60)
        return connection.recv(4096)


@sqlite_only
def test_each_limit_refuses_clearly_within_a_cap_on_memory_and_time(serve):
    require(hasattr(psutil.Process, "rlimit"), "Linux, to limit another process")
    server = serve(CHAFFWALL_JOB_SLOTS="0")
    process = psutil.Process(server.process.pid)
    process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + SPARE_BYTES,) * 2)
    process.rlimit(psutil.RLIMIT_CPU, (int(sum(process.cpu_times()[:2])) + SPARE_SECONDS,) * 2)
    deep = "[" * 500_000 + "]" * 500_000

    for method, path, body, status, named in (
        ("POST", "/v1/comments", json.dumps({"content": "a" * (MAX_TEXT + 1)}), 422, "content"),
        ("POST", "/v1/comments", " " * (MAX_BODY + 1), 413, f"{MAX_BODY:,}"),
        ("POST", "/v1/comments", f'{{"profile": {deep}}}', 422, "nested"),
        ("POST", "/v1/comments", json.dumps({"profile": dict.fromkeys(range(100_000), 1)}), 422, "profile"),
        ("POST", "/v1/reviews", f'{{"rating": {"9" * 1_000_000}}}', 422, "body"),
        ("POST", "/v1/submissions/batch", json.dumps({"items": [{}] * (MAX_BATCH + 1)}), 422, "items"),
        ("POST", "/v1/submissions/batch", '{"items": [' + "{}," * 10_000_000 + "{}]}", 413, "smaller batches"),
        ("PUT", "/v1/accounts/u-9", f'{{"profile": {deep}}}', 400, "body"),
    ):
        answer = server.client.request(method, path, content=body, headers={"Content-Type": "application/json"})
        assert (answer.status_code, named in answer.json()["detail"]) == (status, True), (body[:40], answer.text)

    chunked = b"POST /v1/comments HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n"
    keyed, filler = chunked + f"Authorization: Bearer {ADMIN_KEY}\r\n\r\n".encode(), b"a" * 0x8000
    assert endless(server, keyed, b"8000\r\n" + filler + b"\r\n").startswith(b"HTTP/1.1 413")
    assert endless(server, chunked + b"\r\n", b"8000\r\n" + filler + b"\r\n").startswith(b"HTTP/1.1 401")
    assert b"at most 65,536 bytes" in endless(server, chunked + b"Cookie: ", filler)
    assert b"at most 65,536 bytes" in endless(server, b"GET /", filler)

    in_a_link = "[url=http://a.example]" + " ".join(f"w{n:04x}" for n in range(16_000))
    for _ in range(12):
        assert server.client.post("/v1/comments?dry_run=true", json={"content": in_a_link}).status_code == 200
    for kind, value in (("domain", "a.example"), ("word", "word")):
        server.client.post("/v1/admin/lists", json={"action": "block", "kind": kind, "value": value})
    for unit in (
        "\u0301\u0316",
        "\ufdfa",
        "<div>",
        "[quote]",
        "a.",
        "http://",
        "(",
        "\u0301",
        "&#",
        "*_",
        "word ",
        "漢",
    ):
        longest = {"content": "word " + unit * ((MAX_TEXT - 5) // len(unit)), "rating": 3}
        stored = server.client.post("/v1/reviews", json=longest)
        assert (stored.status_code, server.client.delete(f"/v1/submissions/{stored.json()['id']}").status_code) == (
            201,
            204,
        )


@sqlite_only
def test_a_key_that_sends_too_fast_is_slowed_and_no_other(settings):
    from starlette.testclient import TestClient

    from chaffwall.main import create_app

    with TestClient(create_app(settings.model_copy(update={"rate_limit": 1}))) as client:
        admin = {"Authorization": f"Bearer {ADMIN_KEY}"}
        other = client.post("/v1/admin/keys", json={"role": "admin"}, headers=admin).json()["key"]
        answers = (client.get("/v1/admin/settings", headers=admin) for _ in range(200))
        refused = next(answer for answer in answers if answer.status_code == 429)

        assert refused.headers["Retry-After"] == "1"
        assert client.get("/v1/admin/settings", headers={"Authorization": f"Bearer {other}"}).status_code == 200


@sqlite_only
def test_a_batch_counts_as_its_records_towards_the_hour(settings):
    from starlette.testclient import TestClient

    from chaffwall.main import create_app

    app = create_app(settings.model_copy(update={"hourly_limit": 20}))
    with TestClient(app, headers={"Authorization": f"Bearer {ADMIN_KEY}"}) as client:
        assert client.post("/v1/submissions/batch", json={"items": [{"content": "Hi"}] * 30}).status_code == 200
        refused = client.post("/v1/comments", json={"content": "Hi"})

    assert refused.status_code == 429
    assert "20 requests or records an hour" in refused.json()["detail"]

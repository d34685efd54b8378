import time

import pytest
from sqlalchemy import update
from starlette.testclient import TestClient

from chaffwall.main import create_app
from chaffwall.services.access import akismet_gate
from chaffwall.store import tables
from tests.support import ADMIN_KEY, sqlite_only

WRONG = "0123456789ab"


@sqlite_only
def test_each_way_that_a_key_travels(blog):
    key, post = blog.key, blog.client.post
    answers = [
        post("/1.1/comment-check", data={"api_key": key.upper(), "key": WRONG}),
        post("/1.1/comment-check", data={"key": key}),
        post(f"/1.1/comment-check?api_key={key}&comment_content=Hello"),
        post("/1.1/comment-check", data={"comment_content": "Hello"}, headers={"Host": f"{key}.rest.akismet.com"}),
        post(f"/akismet/{key}/1.1/comment-check", data={"comment_content": "Hello"}),
        post("/1.1/comment-check", content=f"api_key={key}&comment_author_url&", headers={"Content-Type": "odd"}),
    ]

    assert [answer.text for answer in answers] == ["false"] * 6


@sqlite_only
def test_the_key_under_test_wins_over_the_stored_one(blog):
    assert blog.post("/1.1/verify-key", key=WRONG).text == "invalid"
    assert blog.post("/1.1/verify-key", key=blog.key, api_key=WRONG).text == "valid"


@sqlite_only
def test_a_bad_key_is_invalid_with_a_reason_on_every_endpoint(blog):
    submit_key = blog.client.post("/v1/admin/keys", json={"role": "submit"}).json()["key"]
    for path in (
        *("/1.1/verify-key", "/1.1/comment-check", "/1.1/submit-spam", "/1.1/submit-ham", "/1.1/get-subscription"),
        *(
            "/1.1/get-stats",
            "/1.1/token",
            "/1.1/deactivate",
            "/1.2/usage-limit",
            "/1.2/key-sites",
            "/1.2/get-key-stats",
        ),
    ):
        for key in (WRONG, "", ADMIN_KEY, submit_key):
            answer = blog.post(path, api_key=key, comment_content="Hello")
            assert (answer.status_code, answer.content) == (200, b"invalid"), path
            assert answer.headers["x-akismet-debug-help"]
    assert blog.stored() == []


@sqlite_only
def test_a_revoked_key_stops_working(blog):
    assert blog.check().text == "false"

    blog.client.delete(f"/v1/admin/keys/{blog.client.get('/v1/admin/keys').json()['items'][0]['id']}")

    assert blog.check().text == "invalid"


@sqlite_only
def test_an_akismet_key_can_do_nothing_else(blog):
    paths = blog.client.get("/openapi.json").json()["paths"]
    calls = [(method, path) for path in paths for method in paths[path] if path.startswith("/v1/")]
    headers = {"Authorization": f"Bearer {blog.key}"}

    statuses = {blog.client.request(*call, headers=headers).status_code for call in (*calls, ("GET", "/metrics"))}

    assert statuses == {403}


@pytest.fixture
def guess():
    def run(client):
        keys = [f"{n:012x}" for n in range(akismet_gate.WRONG_KEYS + 1)]
        return [client.post("/1.1/verify-key", data={"key": key}).status_code for key in keys]

    return run


def test_guessing_is_throttled_without_locking_out_a_working_or_new_key(blog_with, db, settings, guess):
    def verified(client, blog):
        return client.post("/1.1/verify-key", data={"key": blog.key}).text == "valid"

    working, elsewhere = blog_with(), blog_with()
    working.check()
    with db.write(1) as connection:
        connection.execute(update(tables.keys).values(created_at=time.time() - 2 * akismet_gate.NEW_KEY_SECONDS))
    new = blog_with()

    with TestClient(create_app(settings)) as restarted:
        assert guess(restarted) == [200] * akismet_gate.WRONG_KEYS + [429]
        assert [verified(restarted, blog) for blog in (working, new, elsewhere)] == [True, True, False]
        assert restarted.get("/v1/submissions", headers={"Authorization": f"Bearer {elsewhere.key}"}).status_code == 429


@sqlite_only
def test_one_stale_key_is_never_throttled_and_a_throttle_ends(blog, guess, monkeypatch):
    assert {blog.post("/1.1/verify-key", key=WRONG).status_code for _ in range(40)} == {200}
    assert guess(blog.client)[-1] == 429

    now = time.monotonic
    monkeypatch.setattr(akismet_gate.time, "monotonic", lambda: now() + akismet_gate.WINDOW_SECONDS)

    assert blog.post("/1.1/verify-key", key="f" * 12).text == "invalid"

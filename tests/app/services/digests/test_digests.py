"""Digests, sent by Apprise to a real mail server on loopback."""

import email
import email.policy
import json
import re
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.controller import Controller
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.rig.processes import free_port
from chaffwall.classifiers.durations import DAY, HOUR
from chaffwall.services.digests import sending
from chaffwall.services.digests.composing import inert
from tests.app.console.visiting import SITE, add_user, html, sign_in, submit
from tests.support import sqlite_only

HOSTILE = (
    "<script>alert(1)</script> @everyone <!channel> [prize](https://evil.example) *now* :tada:\r\nBcc: a@b.example"
)


class Inbox(list):
    refuses = False

    async def handle_DATA(self, server, session, envelope):
        if self.refuses:
            return "554 No"
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def inbox():
    inbox = Inbox()
    controller = Controller(inbox, "127.0.0.1", free_port(), ready_timeout=60)
    controller.start()
    inbox.address = f"mailto://127.0.0.1:{controller.port}?from=filter@blog.example&to=ada@blog.example"
    yield inbox
    controller.stop()


def text_of(mail):
    return mail.get_body(("plain",)).get_content()


def test_a_digest_tells_of_news_at_most_so_often_and_reminds(client, db, site, settings, inbox, monkeypatch):
    client.post("/v1/admin/digests", json={"address": inbox.address, "hours": 2}).raise_for_status()
    clock, ahead = time.time, [0]
    monkeypatch.setattr(time, "time", lambda: clock() + ahead[0])

    def sent_after(seconds):
        ahead[0] += seconds
        sending.send_due(db, settings)
        return len(inbox)

    assert sent_after(0) == 0
    submit(db, site, [{"content": "A secret of mine", "author_name": "Zoe"}, {"rating": 4}], verdict="hold")
    assert sent_after(0) == 1
    submit(db, site, ["Another"], verdict="hold")
    assert [sent_after(HOUR), sent_after(HOUR + 1), sent_after(DAY), sent_after(2 * DAY + 1)] == [1, 2, 2, 3]

    assert inbox[0]["subject"] == "Chaffwall: 2 waiting on default"
    assert "1 comment, 1 review" in text_of(inbox[0]) and f"http://testserver{SITE}/queue" in text_of(inbox[0])
    assert "secret" not in text_of(inbox[0]) and "Zoe" not in text_of(inbox[0])
    assert "The oldest came 3 days ago" in text_of(inbox[2])


@sqlite_only
def test_a_failure_is_shown_and_tried_again_later(client, db, site, settings, inbox, monkeypatch):
    id_ = client.post("/v1/admin/digests", json={"address": inbox.address}).json()["id"]
    submit(db, site, ["Hello"], verdict="hold")
    inbox.refuses = True

    sending.send_due(db, settings)
    tested = client.post(f"/v1/admin/digests/{id_}/test")
    inbox.refuses = False
    sending.send_due(db, settings)

    [failed] = client.get("/v1/admin/digests").json()["items"]
    assert (tested.status_code, tested.json()["detail"], inbox) == (422, failed["error"], [])
    monkeypatch.setattr(time, "time", lambda now=time.time(): now + sending.RETRY_SECONDS + 1)  # noqa: B008
    sending.send_due(db, settings)
    assert (len(inbox), client.get("/v1/admin/digests").json()["items"][0]["error"]) == (1, None)


@sqlite_only
def test_an_admin_adds_tests_and_removes_one_and_its_quotes_stay_text(client, db, site, inbox):
    add_user(db, site, "ada", "admin")
    sign_in(client, "ada")
    submit(db, site, [{"content": HOSTILE, "author_name": "<b>Eve</b>"}], verdict="hold")
    page = html(client.post(f"{SITE}/settings/digests", data={"address": inbox.address, "quotes": "true"}))
    test, remove = (form.attributes["action"] for form in page.css("td form"))

    client.post(test).raise_for_status()

    [mail] = inbox
    assert "＜b＞Eve＜／b＞: “＜script＞alert(1)＜／script＞ ＠everyone" in text_of(mail)
    for part in mail.walk():
        assert part.is_multipart() or not re.search("<script|<b>|evil.example|@everyone", part.get_content())
    assert "Nobody is told" in client.post(remove).text


@sqlite_only
def test_a_chat_gets_the_digest_with_no_mention_or_link_of_an_authors(client, db, site):
    posts = []

    class Mattermost(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"]))
            self.send_response(200)
            self.end_headers()

    submit(db, site, [{"content": HOSTILE, "author_name": "@here"}], verdict="hold")
    with HTTPServer(("127.0.0.1", 0), Mattermost) as chat:
        threading.Thread(target=chat.handle_request, daemon=True).start()
        address = f"mmost://127.0.0.1:{chat.server_port}/{'a1' * 13}"
        id_ = client.post("/v1/admin/digests", json={"address": address, "quotes": True}).json()["id"]
        client.post(f"/v1/admin/digests/{id_}/test").raise_for_status()

    [(path, text)] = posts
    assert path == f"/hooks/{'a1' * 13}" and "1 waiting on default" in text and "＠everyone" in text
    assert not re.search(r"[@<\[*]|evil\.example|:tada", text)


@sqlite_only
def test_an_address_is_checked_and_its_secrets_are_never_shown(client):
    def add(address):
        return client.post("/v1/admin/digests", json={"address": address})

    secret = "mailtos://ada:hunter2@smtp.example?to=ada@blog.example&pass=hunter3"  # added, and never sent to

    assert "needs a mail server" in add("ada@blog.example").json()["detail"]
    assert [add(address).status_code for address in ("nonsense://x", "syslog://", secret, secret)] == [
        422,
        422,
        201,
        409,
    ]
    assert "hunter" not in client.get("/v1/admin/digests").text + client.get("/v1/admin/audit").text


@given(st.text() | st.text("<>@#*_`[]():/.&a1 \n\u202e"))
def test_quoted_text_holds_no_markup_mention_or_link(text):
    quoted = inert(text, 140)

    assert quoted.isprintable() and not re.search(r"[<>&@#*_`~|\[\]\\/]|[.:]\S", quoted)


def test_a_server_does_not_load_apprise():
    script = "import sys, chaffwall.main, chaffwall.jobs.worker; sys.exit('apprise' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", script]).returncode == 0

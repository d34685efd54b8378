"""A page of comments that Chaffwall moderates, on Python's standard library alone: `python server.py PORT`."""

import base64
import hmac
import html
import json
import os
import sqlite3
import sys
import threading
import time
from contextlib import closing
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from string import Template
from urllib.parse import parse_qsl
from urllib.request import Request, urlopen

URL, KEY, SECRET = (os.environ[f"CHAFFWALL_{name}"] for name in ("URL", "KEY", "WEBHOOK_SECRET"))
RETRY_SECONDS = float(os.environ.get("RETRY_SECONDS", 60))
PAGE = Template(Path(__file__).with_name("page.html").read_text())


def sql(statement: str, *values: object) -> list[tuple]:
    with closing(sqlite3.connect("comments.db")) as db, db:
        return db.execute(statement, values).fetchall()


def check(number: int, record: str) -> None:
    """If Chaffwall gives no verdict, the comment stays unchecked, and so unpublished."""
    body = json.dumps({"external_id": str(number), **json.loads(record)})  # the id makes a second try a retry
    request = Request(f"{URL}/v1/comments", body.encode(), {"Authorization": f"Bearer {KEY}"})
    try:
        with urlopen(request, timeout=3) as answer:
            verdict = json.load(answer)["verdict"]
    except (OSError, HTTPException, ValueError) as error:
        print(f"Chaffwall did not check comment {number}: {error}", file=sys.stderr)
    else:
        sql("UPDATE comments SET verdict = ? WHERE id = ? AND verdict = 'unchecked'", verdict, number)


def keep_checking() -> None:
    while True:
        time.sleep(RETRY_SECONDS)
        for number, record in sql("SELECT id, record FROM comments WHERE verdict = 'unchecked'"):
            check(number, record)


class Handler(BaseHTTPRequestHandler):
    timeout = 10

    def do_GET(self) -> None:
        shown = [json.loads(record) for (record,) in sql("SELECT record FROM comments WHERE verdict = 'ham'")]
        lines = (html.escape(f"{record['author_name']}: {record['content']}") for record in shown)
        comments = "".join(f'<p class="comment">{line}</p>' for line in lines)
        self.answer(200, {"Content-Type": "text/html; charset=utf-8"})
        self.wfile.write(PAGE.substitute(comments=comments, chaffwall=URL).encode())

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > 300_000:
            return self.answer(413)
        body = self.rfile.read(int(length))
        return self.take_webhook(body) if self.path == "/hooks/chaffwall" else self.take_comment(body)

    def take_comment(self, body: bytes) -> None:
        form = dict(parse_qsl(body.decode(errors="replace")))
        record = {
            "author_name": form.get("name", "")[:200],
            "content": form.get("text", "")[:20_000],
            "ip": self.client_address[0],
            "form_token": form.get("form_token", "missing")[:500],  # "missing", since this form has the script
            "honeypot": form.get("honeypot", "")[:500],
        }
        check(*sql("INSERT INTO comments VALUES (NULL, ?, 'unchecked') RETURNING id, record", json.dumps(record))[0])
        self.answer(303, {"Location": "/"})

    def take_webhook(self, body: bytes) -> None:
        """Signed as Standard Webhooks describes."""
        id_, sent, signatures = (self.headers.get(f"webhook-{name}", "") for name in ("id", "timestamp", "signature"))
        digest = hmac.digest(
            base64.b64decode(SECRET.removeprefix("whsec_")), f"{id_}.{sent}.".encode() + body, "sha256"
        )
        is_signed = any(
            hmac.compare_digest(b"v1," + base64.b64encode(digest), one) for one in signatures.encode().split()
        )
        if not is_signed or abs(time.time() - int(sent)) > 300:
            return self.answer(401)
        message = json.loads(body)
        if message["type"] == "verdict.changed":
            data = message["data"]
            sql("UPDATE comments SET verdict = ? WHERE id = ?", data["verdict"], data["external_id"])
        return self.answer(204)

    def answer(self, status: int, headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()


if __name__ == "__main__":
    sql("CREATE TABLE IF NOT EXISTS comments (id INTEGER PRIMARY KEY, record TEXT, verdict TEXT)")
    threading.Thread(target=keep_checking, daemon=True).start()
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()

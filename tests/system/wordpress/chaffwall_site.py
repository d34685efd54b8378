"""Chaffwall's side of a blog, as its admin sees it."""

import io
import re
import uuid
import zipfile

import httpx
from selectolax.lexbor import LexborHTMLParser

from benchmarks.rig.processes import wait_until
from chaffwall.wordpress import package
from tests.support import ADMIN_KEY
from tests.system.wordpress.blog import PASSWORD

SPAM = "Best online casino, free spins, join now https://spin.example/join"


class Site:
    def __init__(self, server, name=None):
        self.name, self.url = name or f"blog-{uuid.uuid4().hex[:8]}", server.url
        if not name:
            server.client.post("/v1/admin/sites", json={"name": self.name}).raise_for_status()
        headers = {"Authorization": f"Bearer {ADMIN_KEY}", "X-Chaffwall-Site": self.name}
        self.api = httpx.Client(base_url=server.url, headers=headers, timeout=60, trust_env=False)
        self.block("domain", "spin.example")  # so that SPAM is rejected whatever the model thinks

    def block(self, kind, value):
        self.api.post("/v1/admin/lists", json={"action": "block", "kind": kind, "value": value}).raise_for_status()

    def get(self, path, **query):
        return self.api.get(path, params=query).raise_for_status().json()

    def all(self):
        return self.get("/v1/submissions", limit=1000)["items"]

    def stored(self, author):
        [row] = [row for row in self.all() if row["author_name"] == author]
        return row

    def decide(self, author, method, what, label=None):
        """Also waits until the blog has been told."""
        path = f"/v1/submissions/{self.stored(author)['id']}/{what}"
        self.api.request(method, path, json=label and {"label": label}).raise_for_status()
        self.delivered()

    def messages(self):
        hooks = self.get("/v1/admin/webhooks")["items"]
        return [entry for hook in hooks for entry in self.get(f"/v1/admin/webhooks/{hook['id']}/deliveries")["items"]]

    def delivered(self):
        """Until each message has had its first attempt."""
        wait_until(lambda: not any(each["state"] == "pending" and not each["attempts"] for each in self.messages()), 60)

    def doubted(self):
        """The address of an author who is held whatever the model thinks: the account is marked as fake."""
        email = f"{uuid.uuid4()}@example.org"
        first = self.api.post("/v1/comments", json={"content": "Hello", "author_email": email}).json()["id"]
        account = self.get(f"/v1/submissions/{first}")["account"]
        self.api.put(f"/v1/accounts/{account}/label", json={"label": "spam"}).raise_for_status()
        return email

    def connection_code(self, **fields):
        self.api.post("/console/set-up", data={"key": ADMIN_KEY, "name": "ada", "password": PASSWORD})
        if not self.api.cookies:
            self.api.post("/console/sign-in", data={"name": "ada", "password": PASSWORD})
        page = self.api.post(f"/console/sites/{self.name}/settings/wordpress", data=fields).raise_for_status()
        return LexborHTMLParser(page.text).css_first(".secret").text()

    def connect(self, blog):
        zipfile.ZipFile(io.BytesIO(package.zipped())).extractall(blog.folder / "wp-content/plugins")
        blog.activate("chaffwall")
        assert "Connected" in notices(blog.press_setting("connect", code=self.connection_code()))
        self.delivered()


def notices(page):
    return re.sub(r"\s+", " ", " ".join(notice.text() for notice in page.css(".notice")))

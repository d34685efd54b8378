"""A Chaffwall installation, used as its users use it: by the command line and over HTTP."""

import json
import re
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus

import httpx
import psutil

from benchmarks.rig.load import Target
from benchmarks.rig.processes import Cost, cost_of, free_port, listens, running, wait_until

CHAFFWALL = str(Path(sys.executable).with_name("chaffwall"))
_COMMENT = (
    '{"external_id":"<N>","target_id":"post-<PAGE>","author_name":"Reader <AUTHOR>",'
    '"author_email":"reader<AUTHOR>@example.org","ip":"<IP>","content":"<TEXT>"}'
)
_REVIEW = (
    '{"external_id":"<N>","target_id":"product-<PAGE>","author_id":"u<AUTHOR>","ip":"<IP>","rating":<STARS>,'
    '"profile":{"friends":<STARS>,"reviews":<PAGE>},"content":"<TEXT>"}'
)
_AKISMET = (
    "&blog=https%3A%2F%2Fblog.example&user_ip=<IP>&comment_type=comment&permalink=https%3A%2F%2Fblog.example%2F<PAGE>"
    "&comment_author=Reader+<AUTHOR>&comment_author_email=reader<AUTHOR>%40example.org&comment_content=<TEXT>"
)


@dataclass(frozen=True)
class Server:
    port: int
    processes: Sequence[psutil.Process]
    client: httpx.Client
    start_seconds: float

    def key(self, role: str, site: str = "default") -> str:
        return str(
            self.client.post(f"/v1/admin/keys?site={site}", json={"role": role}).raise_for_status().json()["key"]
        )

    def job(self, route: str) -> dict[str, Any]:
        """Runs a job to its end."""
        address = f"/v1/admin/jobs/{self.client.post(f'/v1/admin/{route}').raise_for_status().json()['id']}"
        while (job := self.client.get(address).json())["state"] in ("queued", "running"):
            time.sleep(0.25)
        if job["state"] != "done":
            raise RuntimeError(f"{route} failed: {job['result']}")
        return dict(job["result"])

    def wait_for_jobs(self) -> None:
        while any(job["state"] in ("queued", "running") for job in self.client.get("/v1/admin/jobs").json()["items"]):
            time.sleep(0.05)

    def wait_for_index(self) -> None:
        while re.search(r"^chaffwall_search_lag_seconds\S* (?!0\.0$)", self.client.get("/metrics").text, re.MULTILINE):
            time.sleep(0.5)

    def comments(self) -> Target:
        keys = [self.key("submit")]
        return Target(self.port, "/v1/comments", self.processes, "application/json", _COMMENT, _in_json, keys)

    def reviews(self) -> Target:
        return replace(self.comments(), path="/v1/reviews", item=_REVIEW)

    def messages(self) -> Target:
        return replace(self.comments(), path="/v1/messages")

    def signups(self) -> Target:
        return replace(self.comments(), path="/v1/signups", item=_COMMENT.replace(',"content":"<TEXT>"', ""))

    def from_forms(self) -> Target:
        """As the plugin sends them, with the post's title and a token. The token is reused, so all are held."""
        token = self.client.post("/form-token").raise_for_status().json()["typed"]
        more = f'{{"form_token":"{token}","site_url":"https://blog.example","context":"On post <PAGE>",'
        return replace(self.comments(), item=more + _COMMENT[1:], keys=[self.key("plugin")])

    def batches(self) -> Target:
        return replace(self.comments(), path="/v1/submissions/batch", items=100, head='{"items":[', tail="]}")

    def akismet(self) -> Target:
        form, head = "application/x-www-form-urlencoded", f"api_key={self.key('akismet')}"
        return Target(self.port, "/1.1/comment-check", self.processes, form, _AKISMET, quote_plus, head=head)


@dataclass(frozen=True)
class Installation:
    folder: Path
    variables: dict[str, str]
    database: Sequence[psutil.Process]  # PostgreSQL, whose time counts as the service's

    def run(self, *arguments: object) -> Cost:
        return cost_of([CHAFFWALL, *map(str, arguments)], self.variables)

    @contextmanager
    def serving(self, workers: int = 1) -> Iterator[Server]:
        port, started = free_port(), time.perf_counter()
        command = [CHAFFWALL, "serve", "--port", str(port), "--workers", str(workers)]
        headers = {"Authorization": f"Bearer {self.variables['CHAFFWALL_ADMIN_KEY']}"}
        with (
            running(command, self.folder / "server.log", variables=self.variables) as process,
            httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=120, trust_env=False) as client,
        ):
            wait_until(lambda: listens(port) or process.status() == psutil.STATUS_ZOMBIE)
            if not listens(port):
                raise RuntimeError(f"The server did not start:\n{(self.folder / 'server.log').read_text()}")
            wait_until(lambda: client.get("/readyz").is_success)
            yield Server(port, (process, *self.database), client, time.perf_counter() - started)


@contextmanager
def installation(folder: Path, backend: str) -> Iterator[Installation]:
    """Empty, with default settings, and deleted afterwards."""
    folder.mkdir()
    variables = {"CHAFFWALL_DATA_DIR": str(folder / "data"), "CHAFFWALL_ADMIN_KEY": secrets.token_hex(16)}
    variables["CHAFFWALL_DATABASE_URL"] = ""
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder)
        database = []
        if backend == "postgresql":
            port = free_port()
            database.append(stack.enter_context(_postgres(folder / "cluster", port)))
            variables["CHAFFWALL_DATABASE_URL"] = f"postgresql://postgres@127.0.0.1:{port}/postgres"
        yield Installation(folder, variables, database)


@contextmanager
def _postgres(cluster: Path, port: int) -> Iterator[psutil.Process]:
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    cluster.mkdir()
    shutil.chown(cluster, "postgres")
    initdb = [str(programs / "initdb"), "--auth=trust", "--encoding=UTF8", str(cluster)]
    subprocess.run(initdb, user="postgres", cwd=cluster, check=True, capture_output=True)
    command = [str(programs / "postgres"), "-D", str(cluster), "-h", "127.0.0.1", "-p", str(port), "-k", ""]
    ready = [str(programs / "pg_isready"), "--quiet", "--host=127.0.0.1", f"--port={port}"]
    with running(command, cluster.with_suffix(".log"), user="postgres") as process:
        wait_until(lambda: subprocess.run(ready).returncode == 0)
        yield process


def _in_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]

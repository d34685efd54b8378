"""What moderators and admins do to many submissions at once, through each way in."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.rig.bench import Bench
from benchmarks.rig.service import Installation, Server, installation

_SIZES = 2_000, 20_000
_PITCH = "My uncle doubled his savings in a week with the advisers at https://quick-gains.example and so can you"
_ENTRY = {"action": "block", "kind": "word", "value": "subscribe"}
_READER = "regular@example.org"

_Step = tuple[str, Callable[[], object]]


def features(bench: Bench, backend: str) -> None:
    """Each step on 20,000 simulated comments, against the same on 2,000, by the clock."""
    seconds: dict[str, list[float]] = {}
    for rows in _SIZES:
        with installation(bench.scratch / "features", backend) as site, site.serving() as server:
            for name, step in (*_of_history(bench, site, server, rows), *_of_campaign(site, server, rows)):
                started = time.perf_counter()
                step()
                server.wait_for_jobs()
                seconds.setdefault(name, []).append(time.perf_counter() - started)
    for name, (small, large) in seconds.items():
        bench.report(name, large, small, "seconds", most=12)


def _of_history(bench: Bench, site: Installation, server: Server, rows: int) -> Iterator[_Step]:
    path, client = bench.simulated_history(rows), server.client

    def call(method: str, address: str, **options: Any) -> Callable[[], object]:
        return lambda: client.request(method, address, **options).raise_for_status()

    def send_as_the_plugin_does() -> None:
        headers = {"Authorization": f"Bearer {server.key('plugin')}"}
        past = [{"record": record, "label": record["label"]} for record in bench.records_in(path)]
        for start in range(0, rows, 100):
            call("POST", "/v1/plugin/history", json={"items": past[start : start + 100]}, headers=headers)()

    def undo_by_command() -> None:
        site.run("decisions", "undo", client.get("/v1/decisions?kind=import").json()["items"][0]["id"])

    yield "The plugin sends its history", send_as_the_plugin_does
    yield "The command undoes that", undo_by_command
    yield "An import is uploaded", call("POST", "/v1/admin/import", content=path.read_bytes())
    yield "A retraining", call("POST", "/v1/admin/retrain")
    yield "The preview of thresholds", call("GET", "/v1/admin/thresholds")
    yield "Labels by person", call("GET", "/v1/admin/labels/givers")
    yield "A search for an e-mail address", call("GET", "/v1/submissions", params={"q": _READER})
    yield "A list entry's preview", call("POST", "/v1/admin/lists/preview", json=_ENTRY)
    yield "Labelled spam is purged", call("POST", "/v1/admin/purge", json={"folder": "spam"})


def _of_campaign(site: Installation, server: Server, rows: int) -> Iterator[_Step]:
    client = server.client

    def send() -> None:
        copies = [{"content": _PITCH, "author_email": _READER, "target_id": f"page-{n}"} for n in range(rows)]
        for start in range(0, rows, 500):
            client.post("/v1/submissions/batch", json={"items": copies[start : start + 500]}).raise_for_status()

    def decide() -> None:
        campaign = client.get("/v1/submissions?limit=1").json()["items"][0]["campaign"]
        answer = client.put(f"/v1/campaigns/{campaign}/label", json={"label": "spam"}).raise_for_status()
        if answer.json()["labelled"] != rows:
            raise RuntimeError(f"The campaign's decision covered too few: {answer.json()}")

    def undo() -> None:
        client.delete(f"/v1/decisions/{client.get('/v1/decisions').json()['items'][0]['id']}").raise_for_status()

    yield "A campaign arrives in batches", send
    yield "It is decided", decide
    yield "That is undone", undo
    yield "The command erases its author", lambda: site.run("authors", "erase", "--email", _READER)

"""What stalled connections, a locked site and a prolific author cost a real server on loopback. It needs root."""

import argparse
import json
import resource
import socket
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count
from pathlib import Path

import httpx

from benchmarks.rig.service import Server, installation
from chaffwall.store.engine.database import Database

_CONNECTIONS = 1_000
_FORM = b"POST /1.1/comment-check HTTP/1.1\r\nHost: a\r\nContent-Length: 4000000\r\n\r\n"
_STALLS = {
    "silent": b"",
    "60 KB of unfinished headers": b"GET / HTTP/1.1\r\nCookie: " + b"a" * 60_000,
    "12,000 unfinished headers": b"GET / HTTP/1.1\r\n" + b"a:b\r\n" * 12_000,
    "70 KB of a keyless body": _FORM + b"a" * 70_000,
    "3.9 MB of a keyless body": _FORM + b"a" * 3_900_000,
    "99 requests, and no answer read": b"GET /docs/static/swagger-ui-bundle.js HTTP/1.1\r\nHost: a\r\n\r\n" * 99,
}
_NUMBERS = count()


def _verdict_seconds(client: httpx.Client, site: str = "default") -> float:
    started = time.perf_counter()
    record = {"external_id": next(_NUMBERS), "content": "Which flour is best for this?"}
    client.post(f"/v1/comments?site={site}", json=record).raise_for_status()
    return time.perf_counter() - started


def _peak_megabytes(server: Server) -> float:
    status = Path(f"/proc/{server.processes[0].pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


@contextmanager
def _served(folder: Path, backend: str) -> Iterator[tuple[Server, dict[str, str]]]:
    with installation(folder / "service", backend) as installed, installed.serving() as server:
        yield server, installed.variables


def stalled_connections(folder: Path) -> None:
    """One kind after another, on the same worker."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (2 * _CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    with _served(folder, "sqlite") as (server, _):
        print(f"At rest: {_peak_megabytes(server):.0f} MB")
        for name, sent in _STALLS.items():
            with ExitStack() as stack:
                seconds = []
                for number in range(1, _CONNECTIONS + 1):
                    connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=60))
                    with suppress(ConnectionError):
                        connection.sendall(sent)
                    seconds += [_verdict_seconds(server.client)] if not number % 100 else []
                after = statistics.median(_verdict_seconds(server.client) for _ in range(21))
                print(
                    f"{name}: peak so far {_peak_megabytes(server):.0f} MB; a verdict takes {after * 1000:.1f} ms, "
                    f"and at most {max(seconds) * 1000:.0f} ms while they connect"
                )


def locked_site(folder: Path) -> None:
    """Rounds with and without the lock alternate. In each locked one, twenty of that site's requests wait."""
    with _served(folder, "postgresql") as (server, variables), ThreadPoolExecutor(20) as pool:
        client, free, locked = server.client, [], []
        client.post("/v1/admin/sites", json={"name": "shop"}).raise_for_status()
        with closing(Database(variables["CHAFFWALL_DATABASE_URL"])) as db:
            for _ in range(10):
                free += [_verdict_seconds(client, "shop") for _ in range(30)]
                with db.write(1):
                    waiting = [pool.submit(_verdict_seconds, client) for _ in range(20)]
                    locked += [_verdict_seconds(client, "shop") for _ in range(30)]
                    assert not any(each.done() for each in waiting)
                for each in waiting:
                    each.result()
    for name, measure in (("median", statistics.median), ("mean", statistics.fmean), ("slowest", max)):
        one, other = measure(free), measure(locked)
        print(
            f"Another site's verdict, {name}: {one * 1000:.1f} ms, and {other * 1000:.1f} ms ({other / one:.2f} times)"
        )


def prolific_author(folder: Path) -> None:
    with _served(folder, "sqlite") as (server, _):
        for author, rows, edits in (
            ("a", 1_000, True),
            ("b", 2_000, True),
            ("c", 10_000, False),
            ("d", 100_000, False),
        ):
            for start in range(0, rows, 1_000):
                items = [
                    {"author_id": author, "external_id": author if edits else f"{author}{n}", "content": f"Step {n}?"}
                    for n in range(start, start + 1_000)
                ]
                server.client.post("/v1/submissions/batch", json={"items": items}).raise_for_status()
            before = sum(server.processes[0].cpu_times()[:2])
            answer = server.client.post("/v1/admin/authors/export", json={"author_id": author})
            spent = sum(server.processes[0].cpu_times()[:2]) - before
            assert len(json.loads(answer.content)["submissions"]) == rows
            kind = "edits" if edits else "comments"
            print(f"Exporting {rows:,} {kind}: {spent:.2f} CPU seconds; peak so far {_peak_megabytes(server):.0f} MB")


def main() -> None:
    parts = {part.__name__: part for part in (stalled_connections, locked_site, prolific_author)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    for name in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder).chmod(0o755)  # for PostgreSQL's user
            parts[name](Path(folder))


if __name__ == "__main__":
    main()

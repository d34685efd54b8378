"""What a second worker adds, what a submission costs to keep, and whether memory stays flat."""

import resource
import sqlite3
import statistics
import threading
from contextlib import closing

import psycopg

from benchmarks.rig.bench import Bench
from benchmarks.rig.load import measure
from benchmarks.rig.processes import cpu_seconds, settle
from benchmarks.rig.service import Installation, Server

_SOAK_ROUNDS = 10
_SOAK_SECONDS_A_SECOND = 15  # with the default --seconds, a round takes a minute


def workers(bench: Bench, backend: str) -> None:
    """Two workers against one, by the clock."""
    comments = bench.texts("youtube")
    with bench.trained(backend, "youtube") as site:
        rates: dict[int, list[tuple[float, float, float]]] = {1: [], 2: []}
        for _ in range(bench.rounds):
            for count, found in rates.items():
                with site.serving(count) as server:
                    settle(server.processes)
                    target, before = server.comments(), _reaped_seconds()
                    rate = measure(target, comments, connections=128, seconds=bench.seconds)
                    generator = (_reaped_seconds() - before) / bench.seconds
                found.append((rate.per_second, rate.per_second / rate.per_cpu_second, generator))
    one, two = ([statistics.median(column) for column in zip(*found, strict=True)] for found in rates.values())
    bench.report("Two workers, against one", two[0], one[0], "items a second", least=1.6)
    bench.report("Cores that the service used", two[1], one[1], "cores")
    bench.report("Cores that the load generator used", two[2], one[2], "cores")


def upkeep(bench: Bench, backend: str) -> None:
    """What a stored comment costs, and a backup and a restore against judging the same rows."""
    with bench.trained(backend, "youtube") as site:
        empty = _stored_bytes(site)
        with site.serving() as server:
            target, before = server.comments(), cpu_seconds(site.database)
            rate = measure(target, bench.texts("youtube"), connections=64, seconds=3 * bench.seconds)
            rows = rate.per_second * 3 * bench.seconds
            in_database = cpu_seconds(site.database) - before
        judging = 1e6 / rate.per_cpu_second
        if site.database:
            bench.report("PostgreSQL's share of a verdict", 1e6 * in_database / rows, judging, "CPU µs a row")
        bench.report("Space, against a kilobyte", (_stored_bytes(site) - empty) / rows, 1000, "bytes a row")
        backup = site.folder / "backup.db"
        for command in (("backup", backup), ("restore", backup, "--replace")):
            bench.report(command[0].title(), 1e6 * site.run(*command).seconds / rows, 1e6 / rate.per_second, "µs a row")


def soak(bench: Bench, backend: str) -> None:
    """Ten minutes of full load, labels and retrainings: the worker's memory at the end, against the third minute."""
    comments, labelled = bench.texts("youtube"), iter(bench.records("sms"))
    with bench.trained(backend, "youtube") as site, site.serving() as server:
        target, stop, promoted, megabytes = server.comments(), threading.Event(), [], []

        def keep_retraining() -> None:
            while not stop.is_set():
                _label_some(server, [record for _, record in zip(range(40), labelled, strict=False)])
                promoted.append(server.job("retrain")["promoted"])

        trainer = threading.Thread(target=keep_retraining)
        trainer.start()
        try:
            for _ in range(_SOAK_ROUNDS):
                measure(target, comments, connections=64, seconds=_SOAK_SECONDS_A_SECOND * bench.seconds)
                megabytes.append(server.processes[0].memory_info().rss / 1e6)
            if not trainer.is_alive():
                raise RuntimeError("A retraining failed.")
        finally:
            stop.set()
            trainer.join()
    bench.report("Memory at the end, against the third round", megabytes[-1], megabytes[2], "MB", most=1.1)
    bench.report("The most memory", max(megabytes), 250, "MB", most=1)
    bench.report("Retrainings that were promoted", sum(promoted), len(promoted), "retrainings")
    print(f"\nMB after each round: {', '.join(f'{size:.0f}' for size in megabytes)}")


def _label_some(server: Server, records: list[dict[str, str]]) -> None:
    for record in records:
        stored = server.client.post("/v1/comments", json={"content": record["content"]}).raise_for_status().json()
        server.client.put(f"/v1/submissions/{stored['id']}/label", json={"label": record["label"]}).raise_for_status()


def _reaped_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _stored_bytes(site: Installation) -> int:
    if not site.database:
        with closing(sqlite3.connect(site.folder / "data/chaffwall.db")) as file:
            [(size,)] = file.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        return int(size)
    with psycopg.connect(site.variables["CHAFFWALL_DATABASE_URL"]) as connection:
        [(size,)] = connection.execute("SELECT pg_database_size(current_database())").fetchall()
    return int(size)

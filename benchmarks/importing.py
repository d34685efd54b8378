"""`chaffwall import` against the batch route, each given the same simulated history on a new store.

    python -m benchmarks.importing DATA [--rows 1000000] [--backend sqlite]

The import's time includes starting the command, and storing and consulting labels, which the batch route ignores.
"""

import argparse
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path

import psutil

from app.domain import MAX_BATCH
from benchmarks.rig.bench import Bench
from benchmarks.rig.processes import cpu_seconds
from benchmarks.rig.service import Installation, installation


def through_batches(site: Installation, history: Path) -> tuple[float, float]:
    """Seconds and CPU seconds, in full batches on one connection."""
    with site.serving() as server, history.open("rb") as lines:
        started, spent = time.perf_counter(), cpu_seconds(server.processes)
        while batch := list(islice(lines, MAX_BATCH)):
            server.client.post("/v1/submissions/batch", content=b'{"items":[%b]}' % b",".join(batch)).raise_for_status()
        return time.perf_counter() - started, cpu_seconds(server.processes) - spent


def megabytes_of_commands(site: Installation) -> float:
    """Of everything that we started, except PostgreSQL."""
    database = {member for root in site.database for member in (root, *root.children())}
    total = 0
    for process in set(psutil.Process().children(recursive=True)) - database:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with youtube.jsonl.gz and sms.jsonl.gz")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--backend", choices=("sqlite", "postgresql"), default="sqlite")
    arguments = parser.parse_args()
    rows = arguments.rows
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        scratch.chmod(0o711)  # PostgreSQL runs as its own user
        bench = Bench(arguments.data, scratch, stack, seconds=0, rounds=0, largest=rows)
        history = bench.simulated_history(rows)
        with installation(scratch / "batches", arguments.backend) as site:
            seconds, cpu = through_batches(site, history)
        with installation(scratch / "import", arguments.backend) as site:
            before = cpu_seconds(site.database)
            with ThreadPoolExecutor(1) as pool:
                running = pool.submit(site.run, "import", history)
                megabytes = 0.0
                while not wait([running], timeout=0.2).done:
                    megabytes = max(megabytes, megabytes_of_commands(site))
            first = running.result()
            first_cpu = first.cpu_seconds + cpu_seconds(site.database) - before
            again = site.run("import", history)

    print(f"| {rows:,} simulated rows on {arguments.backend} | Import | Against | Unit | Ratio | Goal |")
    print("|---|---|---|---|---|---|")
    bench.report("Against the batch route", rows / first.seconds, rows / seconds, "rows a second", least=1)
    bench.report("The same, by CPU time", rows / first_cpu, rows / cpu, "rows per CPU second")
    bench.report(
        "Peak memory, all its processes together", max(megabytes, first.megabytes, again.megabytes), 500, "MB", most=1
    )
    bench.report("A second import, against the first", rows / again.seconds, rows / first.seconds, "rows a second")
    sys.exit(f"Missed: {'; '.join(bench.missed)}" if bench.missed else 0)


if __name__ == "__main__":
    main()

"""Commands on small and large inputs, and verdicts on a full store."""

import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

from benchmarks.rig.bench import Bench
from benchmarks.rig.processes import Cost, cost_of
from benchmarks.rig.service import CHAFFWALL, installation
from chaffwall.classifiers.graph.simulated.marketplace import simulate_marketplace

_RATE = "items per CPU second"


def start_up(bench: Bench, backend: str) -> None:
    """Against a Python that only imports scikit-learn's linear models."""
    base = min(cost_of([sys.executable, "-c", "import sklearn.linear_model"]) for _ in range(3)).seconds
    bench.report("`--help`", min(cost_of([CHAFFWALL, "--help"]) for _ in range(3)).seconds, base, "seconds")
    imported = subprocess.run([sys.executable, "-X", "importtime", CHAFFWALL, "--help"], capture_output=True, text=True)
    if " sklearn" in imported.stderr or " scipy" in imported.stderr:
        bench.missed.append("`--help` imports scikit-learn or SciPy")
    with installation(bench.scratch / "start", backend) as site:
        with site.serving() as server:
            bench.report("First `serve`, until ready", server.start_seconds, base, "seconds")
        bench.report("`check --text`", site.run("check", "--text", "Hello").seconds, base, "seconds")


def growth(bench: Bench, backend: str) -> None:
    """Each command, against itself on a tenth of the input; then verdicts on the largest store."""
    costs: dict[str, dict[int, Cost]] = {}
    sizes = [size for size in (1_000, 10_000, 100_000, 1_000_000) if size <= bench.largest]
    for rows in sizes:
        history = bench.simulated_history(rows)
        with installation(bench.scratch / "growth", backend) as site:
            for command in (("check", history, "--json"), ("import", history), ("export",), ("train",)):
                if command[0] != "check" or rows <= 100_000:  # it keeps nothing from one batch to the next
                    costs.setdefault(command[0], {})[rows] = site.run(*command)
            if rows == sizes[-1]:
                with site.serving() as full, bench.trained(backend, "youtube") as new, new.serving() as empty:
                    comments = bench.texts("youtube")
                    on_empty, on_full = bench.compare([empty.comments(), full.comments()], comments)
                    [batch] = bench.compare([empty.batches()], comments)
    _report_growth(bench, costs)
    imported = costs["import"][sizes[-1]]
    largest = f"{sizes[-1]:,} rows"
    bench.report(
        f"`import` of {largest}, against batches",
        sizes[-1] / imported.seconds,
        batch.per_second,
        "items a second",
        least=1,
    )
    bench.report("Its memory", imported.megabytes, 500, "MB", most=1)
    bench.report(
        f"Comments on {largest}, against a new store", on_full.per_cpu_second, on_empty.per_cpu_second, _RATE, least=0.7
    )


def files(bench: Bench, backend: str) -> None:
    """The commands that need no store, each against itself on a tenth of the input."""
    costs: dict[str, dict[int, Cost]] = {"graph scan": {}, "graph game": {}, "evaluate": {}}
    with installation(bench.scratch / "files", backend) as site:
        for reviews in (10_000, 100_000):
            marketplace = _simulated_marketplace(bench.scratch, reviews)
            costs["graph scan"][reviews] = site.run("graph", "scan", marketplace, "--json")
            costs["graph game"][reviews] = site.run("graph", "game", marketplace, "--json")
        for rows in (1_000, 10_000):
            costs["evaluate"][rows] = site.run("evaluate", bench.simulated_history(rows), "--json")
    _report_growth(bench, costs)


def _report_growth(bench: Bench, costs: dict[str, dict[int, Cost]]) -> None:
    for command, by_size in costs.items():
        for (_, small), (rows, large) in pairwise(by_size.items()):
            what = f"`{command}` on {rows:,} rows ({large.megabytes:,.0f} MB), against a tenth"
            bench.report(what, large.seconds, small.seconds, "seconds", most=12)


def _simulated_marketplace(folder: Path, reviews: int) -> Path:
    market = simulate_marketplace(accounts=reviews // 4, reviews=reviews, products=reviews // 40, seed=1, end=1.7e9)
    path = folder / f"marketplace-{reviews}.jsonl"
    with path.open("w", encoding="utf-8") as file:
        for item in market.items:
            record = {"content": item.content, "rating": item.rating, "created_at": item.created_at}
            file.write(json.dumps({**record, "author_id": item.account, "target_id": item.target}) + "\n")
    return path

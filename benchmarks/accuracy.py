"""Accuracy on public sets, as `chaffwall evaluate` and `chaffwall poison` print it, against the project's targets.

    python -m benchmarks.accuracy FOLDER [--only NAME ...] [--seeds N] [--jobs N]

FOLDER holds NAME.jsonl.gz for each set. The exit status is 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple


class Case(NamedTuple):
    name: str
    split: str
    seeds: int
    targets: Mapping[str, float]


CASES = (
    Case("youtube", "folds", 5, {"verdict": 0.975, "bayes": 0.955}),
    Case("youtube", "target", 5, {"verdict": 0.955}),
    *(Case(name, "folds", 1, {}) for name in ("sms", "telegram", "blog-a", "blog-b", "blog-c")),
    Case("restaurant-reviews", "author", 1, {"ensemble": 0.86, "verdict": 0.87}),
    Case("hotel-reviews", "target", 1, {"verdict": 0.90}),
    Case("generated-reviews", "folds", 1, {"verdict": 0.94}),
    Case("instagram-accounts", "folds", 3, {"account": 0.96}),
)
POISONED = "instagram-accounts"
MOST_LOST = 0.02


def chaffwall(*arguments: object) -> Any:
    command = [str(part) for part in (Path(sys.executable).with_name("chaffwall"), *arguments, "--json")]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def measure(case: Case, path: Path, seeds: range, options: list[str]) -> Iterator[tuple[str, float, float | None]]:
    """What was measured, its mean over the seeds, and its target."""
    reports = [chaffwall("evaluate", path, "--split", case.split, "--seed", seed, *options) for seed in seeds]
    for name in reports[0]["detectors"]:
        yield name, fmean(report["detectors"][name]["accuracy"] for report in reports), case.targets.get(name)
    yield "majority class", reports[0]["baseline"]["accuracy"], None
    if case.name == POISONED:
        runs = [chaffwall("poison", path, "--no-frames", "--seed", seed, *options)["static"] for seed in seeds]
        means = {name: fmean(run["relabel"][name] for run in runs) for name in runs[0]["relabel"]}
        yield "before 7% flips", means["clean"], None
        yield "flipped, undefended", means["poisoned"], None
        yield "flipped, k-NN defence", means["knn"], None
        yield "flipped, screened", means["defended"], means["clean"] - MOST_LOST


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=sorted({case.name for case in CASES}), metavar="NAME")
    parser.add_argument("--seeds", type=int, help="how many, in place of each set's own number")
    parser.add_argument("--jobs")
    arguments = parser.parse_args()
    options = ["--jobs", arguments.jobs] if arguments.jobs else []
    missed = False
    for case in CASES:
        if arguments.only and case.name not in arguments.only:
            continue
        seeds = range(arguments.seeds or case.seeds)
        print(f"{case.name}, split by {case.split}, seeds 0 to {seeds[-1]}", flush=True)
        for name, accuracy, target in measure(case, arguments.folder / f"{case.name}.jsonl.gz", seeds, options):
            outcome = "" if target is None else f"  target {target:.1%}: {'met' if accuracy >= target else 'MISSED'}"
            print(f"  {name:24}{accuracy:7.2%}{outcome}", flush=True)
            missed |= target is not None and accuracy < target
    sys.exit(missed)


if __name__ == "__main__":
    main()

"""Bounded load from wrk, on loopback."""

import itertools
import json
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.rig.processes import cpu_seconds

_runs = itertools.count(1)


@dataclass(frozen=True)
class Target:
    """A route of a running server. load.lua fills in <N>, <TEXT>, <AUTHOR>, <PAGE>, <STARS> and <IP> in `item`."""

    port: int
    path: str
    processes: Sequence[psutil.Process]
    content_type: str
    item: str
    escape: Callable[[str], str]
    keys: Sequence[str] = ()
    items: int = 1
    head: str = ""
    tail: str = ""


class Rate(NamedTuple):
    per_cpu_second: float
    per_second: float
    p99_ms: float


def measure(target: Target, texts: Sequence[str], *, connections: int, seconds: int) -> Rate:
    """Items judged. Any answer that is not a success is an error."""
    parts = [target.head, target.item, target.tail]
    for text in texts:
        middle = text.find(" ", len(text) // 2) + 1 or len(text) // 2
        parts += (target.escape(half.replace("\0", "")) for half in (text[:middle], text[middle:]))
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as script_input:
        script_input.write("".join(f"{part}\0" for part in parts))
        script_input.flush()
        command = [
            *(
                "wrk",
                "--threads",
                "1",
                "--connections",
                str(connections),
                "--duration",
                f"{seconds}s",
                "--timeout",
                "30s",
            ),
            *(
                "--script",
                str(Path(__file__).with_name("load.lua")),
                "--header",
                f"Content-Type: {target.content_type}",
            ),
            *(f"http://127.0.0.1:{target.port}{target.path}", "--"),
            *(script_input.name, str(target.items), str(next(_runs) * 10_000_000), *target.keys),
        ]
        before = cpu_seconds(target.processes)
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        spent = cpu_seconds(target.processes) - before
    summary = json.loads(output.splitlines()[-1])
    if summary["errors"] or not summary["requests"]:
        raise RuntimeError(f"{summary['errors']} of {summary['requests']} requests to {target.path} failed.")
    judged = summary["requests"] * target.items
    return Rate(judged / spent, judged / summary["seconds"], summary["p99_ms"])


def alternate(measurements: Sequence[Callable[[], Rate]], rounds: int) -> list[Rate]:
    """Each one's medians, taking turns so that a noisy moment falls on all alike."""
    results = zip(*([measurement() for measurement in measurements] for _ in range(rounds)), strict=True)
    return [Rate(*map(statistics.median, zip(*rates, strict=True))) for rates in results]

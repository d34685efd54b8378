"""CPU time and peak memory on generated graphs of YelpZip's size and ten times that, each in a fresh process.

    python -m benchmarks.graph_scale [--command] [--sizes 1 10]

It times every detector on the graph in memory, or with `--command`, `chaffwall graph scan` on a CSV file.
"""

import argparse
import multiprocessing
import resource
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from benchmarks.graph_data import YELPZIP, cpu_seconds, generated_graph
from classifiers.graph.detectors import run_detectors

MOST_MEGABYTES = {1: 1_000, 10: 8_000}
MOST_TIME_PER_SIZE = 1.5


def detectors(size: float) -> tuple[float, float]:
    graph = generated_graph(size)
    with threadpool_limits(1):
        return cpu_seconds(lambda: run_detectors(graph)), _megabytes(resource.getrusage(resource.RUSAGE_SELF))


def command(size: float) -> tuple[float, float]:
    graph = generated_graph(size)
    with TemporaryDirectory() as folder:
        file = Path(folder, "reviews.csv")
        rows = zip(graph.account, graph.product, graph.stars, graph.day.astype("datetime64[D]"), strict=True)
        with file.open("w") as lines:
            lines.write("external_id,author_id,target_id,rating,created_at\n")
            lines.writelines(
                f"r{i},u{who},p{what},{stars:.0f},{day}\n" for i, (who, what, stars, day) in enumerate(rows)
            )
        chaffwall = Path(sys.executable).with_name("chaffwall")
        subprocess.run([chaffwall, "graph", "scan", file, "--json"], check=True, stdout=subprocess.DEVNULL)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime, _megabytes(usage)


def _megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--command", action="store_true")
    parser.add_argument("--sizes", type=float, nargs="+", default=[1, 10], help="as multiples of YelpZip's")
    arguments = parser.parse_args()
    met, first_seconds = True, 0.0
    for size in arguments.sizes:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            seconds, megabytes = fresh.submit(command if arguments.command else detectors, size).result()
        first_seconds = first_seconds or seconds
        growth = seconds / first_seconds
        print(f"{round(size * YELPZIP[0]):>10,} reviews {seconds:7.1f} s ({growth:.1f} times) {megabytes:6.0f} MB")
        met &= megabytes < MOST_MEGABYTES.get(size, float("inf"))
        met &= growth <= MOST_TIME_PER_SIZE * size / arguments.sizes[0]
    sys.exit(not met)


if __name__ == "__main__":
    main()

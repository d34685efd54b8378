"""CPU time and peak memory on generated graphs of YelpZip's size and ten times that, each in a fresh process.

    python -m benchmarks.graph.scale [--sizes 1 10]

It times every detector on a graph in memory. `benchmarks.graph.scan_size` times the whole scan of a file.
"""

import argparse
import multiprocessing
import resource
import sys
from concurrent.futures import ProcessPoolExecutor

from threadpoolctl import threadpool_limits

from benchmarks.graph.data import YELPZIP, cpu_seconds, generated_graph
from chaffwall.classifiers.graph.detectors import run_detectors

MOST_MEGABYTES = {1: 1_000, 10: 8_000}
MOST_TIME_PER_SIZE = 1.5


def detectors(size: float) -> tuple[float, float]:
    graph = generated_graph(size)
    with threadpool_limits(1):
        seconds = cpu_seconds(lambda: run_detectors(graph))
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=float, nargs="+", default=[1, 10], help="as multiples of YelpZip's")
    arguments = parser.parse_args()
    met, first_seconds = True, 0.0
    for size in arguments.sizes:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            seconds, megabytes = fresh.submit(detectors, size).result()
        first_seconds = first_seconds or seconds
        growth = seconds / first_seconds
        print(f"{round(size * YELPZIP[0]):>10,} reviews {seconds:7.1f} s ({growth:.1f} times) {megabytes:6.0f} MB")
        met &= megabytes < MOST_MEGABYTES.get(size, float("inf"))
        met &= growth <= MOST_TIME_PER_SIZE * size / arguments.sizes[0]
    sys.exit(not met)


if __name__ == "__main__":
    main()

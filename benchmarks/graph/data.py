"""Graphs for the graph benchmarks, and the loop that their times are measured in."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.cli.graph.source import load_reviews

DATA_SETS = "simulated-reviews", "amazon-instruments"
YELPZIP = 608_598, 260_277, 5_044  # reviews, accounts, products


def read_graph(folder: Path, name: str) -> tuple[ReviewGraph, list[str | None]]:
    """A data set's graph, and its reviews' external ids."""
    reviews = load_reviews([folder / f"{name}.jsonl.gz"])
    return reviews.graph, reviews.ids


def generated_graph(size: float, seed: int = 0) -> ReviewGraph:
    """A simulated graph of `size` times YelpZip's counts, with heavy-tailed activity and popularity."""
    reviews, accounts, products = (round(count * size) for count in YELPZIP)
    rng = np.random.default_rng(seed)

    def owners(n: int, spread: float) -> np.ndarray[tuple[int], np.dtype[np.int32]]:
        appeal = rng.lognormal(0, spread, n)
        counts = 1 + rng.multinomial(reviews - n, appeal / appeal.sum())
        return rng.permutation(np.repeat(np.arange(n, dtype=np.int32), counts))

    stars = rng.choice([1.0, 2, 3, 4, 5], reviews, p=[0.07, 0.08, 0.13, 0.35, 0.37])
    day = 12_700 + np.floor(3_700 * rng.power(3, reviews))
    return ReviewGraph(
        owners(accounts, 1.6), owners(products, 1.3), stars, day, np.zeros(reviews, bool), accounts, products
    )


def cpu_seconds(task: Callable[[], object]) -> float:
    started = time.process_time()
    task()
    return time.process_time() - started


def calibration_loop() -> float:
    """The CPU seconds of the loop in which the authors' program was timed."""
    return min(cpu_seconds(lambda: sum(i * i for i in range(20_000_000))) for _ in range(2))

"""Independent steps of a game, spread over whatever processes or cluster joblib is configured with."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from chaffwall.classifiers.item import Progress, no_progress

T = TypeVar("T")


def spread(steps: Sequence[Callable[[], T]], stage: str = "", progress: Progress = no_progress) -> list[T]:
    """The steps' results, in order."""
    results: list[T] = []
    progress(stage, 0, len(steps))
    for result in Parallel(return_as="generator")(delayed(_on_one_thread)(step) for step in steps):
        results.append(result)
        progress(stage, len(results), len(steps))
    return results


def _on_one_thread(step: Callable[[], T]) -> T:
    # BLAS sums in an order that depends on its number of threads, and a last digit can reorder a tie.
    # On a cluster, a step would otherwise hand its own small parts on to other machines.
    with threadpool_limits(1), parallel_config(backend="sequential"):
        return step()

"""CPU time and peak memory of retraining on 10,000 and on 100,000 labelled reviews.

    python -m benchmarks.review_training FILE [--sizes 10000 100000]

The reviews are simulated: each joins halves of two of FILE's reviews of one label, under a random author, product and
date. Targets: under 2 GB, and at most 15 times the time for ten times the reviews.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from chaffwall.classifiers.item import no_progress
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.reviews.earlier import replay_activity
from chaffwall.classifiers.reviews.ensemble import ReviewEnsemble
from chaffwall.classifiers.training.retraining import lessons_of, retrain
from chaffwall.cli.file_options import stream_records
from chaffwall.cli.labelled_rows import Labelled, labelled_rows
from chaffwall.files.options import FileOptions

MOST_MEGABYTES = 2_000
MOST_GROWTH = 1.5  # of the time for each review


def simulate(source: Labelled, count: int) -> Labelled:
    random = np.random.default_rng(0)
    alike = [np.flatnonzero(source.is_spam == label) for label in (False, True)]
    rows = random.integers(len(source.items), size=count)
    items = []
    for row in rows:
        first, second = source.items[row], source.items[random.choice(alike[int(source.is_spam[row])])]
        items.append(
            replace(
                first,
                kind="review",
                content=first.content[: len(first.content) // 2] + second.content[len(second.content) // 2 :],
                account=f"author-{random.integers(count // 2)}",
                target=f"product-{random.integers(count // 50)}",
                created_at=random.uniform(1.6e9, 1.7e9),
            )
        )
    replay_activity(items)
    return Labelled(items, source.is_spam[rows])


def measure(path: Path, count: int) -> tuple[float, float, float]:
    """Seconds for a whole retraining, seconds for the ensemble alone on every review, and peak megabytes."""
    items, is_spam = simulate(labelled_rows(stream_records([path], FileOptions(), no_progress))[0], count)
    with threadpool_limits(1):
        start = time.process_time()
        retrain(Model(use_starter=False), lessons_of(items, is_spam))
        retrained = time.process_time()
        ReviewEnsemble.fit(items, is_spam)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return retrained - start, time.process_time() - retrained, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    arguments = parser.parse_args()
    costs = []
    for count in arguments.sizes:
        with ProcessPoolExecutor(1) as process:  # a new one for each size, so that the peak is its own
            whole, ensemble, megabytes = process.submit(measure, arguments.file, count).result()
        print(f"{count:,} reviews: retraining {whole:.1f} s, the ensemble alone {ensemble:.1f} s, {megabytes:,.0f} MB")
        costs.append(whole / count)
    print(f"Time for each review changed by a factor of {costs[1] / costs[0]:.2f} (target: at most {MOST_GROWTH})")
    sys.exit(megabytes >= MOST_MEGABYTES or costs[1] / costs[0] > MOST_GROWTH)


if __name__ == "__main__":
    main()

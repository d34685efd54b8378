"""Time and memory of `chaffwall graph scan` on generated files: YelpZip's size, then a multiple of it.

python -m benchmarks.graph.scan_size [--times 10]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import typer

from benchmarks.graph.data import YELPZIP
from chaffwall.cli.output import print_table


def write_reviews(path: Path, scale: float) -> int:
    """Every account has a review; the rest go to accounts, and all to products, by power laws."""
    random = np.random.default_rng(0)
    reviews, accounts, products = (round(count * scale) for count in YELPZIP)

    def skewed(choices: int, size: int) -> np.ndarray:
        weights = (np.arange(choices) + 20.0) ** -0.8
        return random.choice(choices, size, p=weights / weights.sum())

    account = random.permutation(np.concatenate([np.arange(accounts), skewed(accounts, reviews - accounts)]))
    stars = random.choice(5, reviews, p=[0.06, 0.07, 0.14, 0.35, 0.38]) + 1
    dates = [str(day) for day in np.datetime64("2010-01-01") + np.arange(1_800)]
    rows = zip(account, skewed(products, reviews), stars, random.integers(len(dates), size=reviews), strict=True)
    with path.open("w") as file:
        file.writelines(
            f'{{"external_id": "r{number}", "author_id": "u{author}", "target_id": "p{target}", '
            f'"rating": {rating}, "created_at": "{dates[day]}"}}\n'
            for number, (author, target, rating, day) in enumerate(rows)
        )
    return reviews


def run_scan(path: Path) -> tuple[float, float]:
    """CPU seconds, and peak megabytes."""
    command = Path(sys.executable).with_name("chaffwall"), "graph", "scan", path, "--json"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The scan failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(times: float = 10) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "reviews.jsonl"
        rows = [(write_reviews(path, scale), *run_scan(path)) for scale in dict.fromkeys((1, times))]
    print_table(["reviews", "CPU seconds", "peak MB", "times the first"], [(*row, row[1] / rows[0][1]) for row in rows])


if __name__ == "__main__":
    typer.run(main)

"""Rank agreement of the priors and the five detectors with the output of Nash-Detect's authors' program.

python -m benchmarks.graph.agreement DATA_FOLDER SCORES_FOLDER
"""

import argparse
import csv
import gzip
import sys
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from benchmarks.graph.data import DATA_SETS, read_graph
from chaffwall.classifiers.graph.detectors import PAPER_DETECTORS, run_detectors
from chaffwall.classifiers.graph.priors import Priors

TARGET = 0.999


def agreement(data: Path, scores: Path, name: str) -> dict[str, float]:
    graph, external_ids = read_graph(data, name)
    with gzip.open(scores / f"{name}.csv.gz", "rt") as lines:
        reference = {row["external_id"]: row for row in csv.DictReader(lines)}
    priors = Priors.unscaled(graph)
    ours = {
        "account_prior": priors.account[graph.account],
        "product_prior": priors.product[graph.product],
        "review_prior": priors.review,
        **run_detectors(graph, PAPER_DETECTORS),
    }
    found = {}
    for column, values in ours.items():
        theirs = np.array([float(reference[key][column]) for key in external_ids])
        # Rounding keeps ties tied.
        found[column] = np.nan if values is None else float(spearmanr(values.round(9), theirs.round(9)).statistic)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("scores", type=Path)
    arguments = parser.parse_args()
    met = True
    for name in DATA_SETS:
        print(f"{name}: Spearman, target {TARGET}")
        for column, value in agreement(arguments.data, arguments.scores, name).items():
            print(f"  {column:14} {value:.6f}")
            met &= value >= TARGET
    sys.exit(not met)


if __name__ == "__main__":
    main()

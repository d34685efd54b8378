"""How well the scan's `score` ranks spam, without labels and with them (out of fold by author).

python -m benchmarks.graph.scan_ranking DATA_FOLDER
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import typer
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, roc_auc_score

from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scan.scoring import scan
from chaffwall.classifiers.graph.simulated.marketplace import simulate_marketplace
from chaffwall.classifiers.item import Item
from chaffwall.cli.graph.source import load_reviews
from chaffwall.cli.output import print_table


def rank(items: Sequence[Item], labels: NDArray[np.int8]) -> Iterator[tuple[str, float, float]]:
    graph = ReviewGraph.from_items(items)[0]
    plain = scan(items, graph)
    scores = {
        "1 / the account's reviews": 1 / graph.account_degree[graph.account],
        "nash": plain.nash,
        "score": plain.score,
        "score with labels": scan(items, graph, labels=labels).score,
    }
    for name, score in scores.items():
        yield name, float(roc_auc_score(labels, score)), float(average_precision_score(labels, score))


def main(data: Path) -> None:
    headers = ["ranking", "AUC", "average precision"]
    for name in ("yelpchi-graph", "restaurant-reviews"):
        reviews = load_reviews([data / f"{name}.jsonl.gz"])
        print_table(headers, rank(reviews.items, reviews.labels), title=name)
    market = simulate_marketplace(accounts=8_500, reviews=30_000, products=750, seed=1, end=1.75e9)
    print_table(headers, rank(market.items, market.is_spam.astype(np.int8)), title="a simulated marketplace")


if __name__ == "__main__":
    typer.run(main)

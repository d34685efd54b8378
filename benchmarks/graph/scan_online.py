"""Whether the signal that a review gets on arrival ranks like the next scan, what it holds, and what it costs.

python -m benchmarks.graph.scan_online DATA_FOLDER
"""

import time
from pathlib import Path

import numpy as np
import typer
from scipy.stats import spearmanr

from chaffwall.classifiers.graph.arrival.opinion import assess_arrival
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scan.notes import account_notes, product_notes
from chaffwall.classifiers.graph.scan.scoring import scan
from chaffwall.classifiers.graph.simulated.marketplace import simulate_marketplace
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.reviews.earlier import replay_activity
from chaffwall.cli.graph.source import load_reviews
from chaffwall.cli.output import print_table

BETWEEN_SCANS = 0.02  # the share of all reviews that arrives after the last scan


def compare(items: list[Item]) -> tuple[float, float, float]:
    """Spearman's correlation with the next scan, the share held if no scan ever ran, and microseconds a review."""
    items.sort(key=lambda item: item.created_at or 0.0)
    replay_activity(items)
    past = items[: round(len(items) * (1 - BETWEEN_SCANS))]
    graph, accounts, products = ReviewGraph.from_items(past)
    last = scan(past, graph)
    by_account = dict(zip(accounts, account_notes(last), strict=True))
    by_product = dict(zip(products, product_notes(last, np.nan_to_num(graph.day[-1])), strict=True))
    signals = [
        assess_arrival(item, by_account.get(item.account or ""), by_product.get(item.target or "")).graph
        for item in items[len(past) :]
    ]
    online = np.array(signals, np.float64)
    following = scan(items, ReviewGraph.from_items(items)[0]).score[len(past) :]
    started = time.process_time()
    held = sum(bool(assess_arrival(item, None, None).reasons) for item in items)
    seconds = time.process_time() - started
    correlation = float(spearmanr(online, following, nan_policy="omit").statistic)
    return correlation, 100 * held / len(items), 1e6 * seconds / len(items)


def main(data: Path) -> None:
    names = ("amazon-instruments", "simulated-reviews", "yelpchi-graph")
    sets = {name: load_reviews([data / f"{name}.jsonl.gz"]).items for name in names}
    market = simulate_marketplace(accounts=8_500, reviews=30_000, products=750, seed=1, end=1.75e9)
    sets["a simulated marketplace"] = market.items
    headers = ["reviews", "Spearman with the next scan", "% held without a scan", "CPU µs a review"]
    print_table(headers, [(name, *compare(items)) for name, items in sets.items()])


if __name__ == "__main__":
    typer.run(main)

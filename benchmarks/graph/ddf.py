"""DDF on simulated marketplaces of the paper's size, against logistic regression and a random forest.

    python -m benchmarks.graph.ddf [--seeds 21 22 23] [--no-devices] [--no-baselines] [--size 10] [--data FOLDER]

Accuracy is over the accounts that the seed rules miss. With `--data`, it also counts false alarms on real reviews.
"""

import argparse
import resource
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, precision_recall_curve

from chaffwall.classifiers.graph.ddf import DdfSettings, detect
from chaffwall.classifiers.graph.ddf.company import Company
from chaffwall.classifiers.graph.ddf.expansion import standardised
from chaffwall.classifiers.graph.ddf.features import account_features
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.simulated.marketplace import FRAUD_ROLES, simulate_marketplace
from chaffwall.classifiers.item import Item
from chaffwall.cli.graph.source import load_reviews

ACCOUNTS, REVIEWS, PRODUCTS = 85_000, 300_000, 7_500
END = 1_750_000_000
PRECISION = 0.95
TRIALS = 20


def simulated(seed: int, *, devices: bool, size: float, compare: bool) -> None:
    market = simulate_marketplace(
        accounts=round(ACCOUNTS * size),
        reviews=round(REVIEWS * size),
        products=round(PRODUCTS * size),
        seed=seed,
        end=END,
        devices=devices,
    )
    graph, names, _ = ReviewGraph.from_items(market.items)
    role = np.array([market.roles[name] for name in names])
    is_fraud = np.isin(role, FRAUD_ROLES)
    started = time.process_time()
    result = detect(market.items, graph, known={})
    seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"\nSimulated, seed {seed}: {graph.n_accounts:,} accounts, {len(graph):,} reviews, device ids: {devices}")
    if result is None:
        print("No seeds: DDF abstains.")
        return
    rest = ~result.is_seed
    found = result.flagged & rest
    hits = (found & is_fraud).sum()
    print(f"{seconds:.1f} CPU seconds; the process has peaked at {peak:.0f} MB, reviews included")
    print(f"Seeds: {dict(Counter(role[result.is_seed].tolist()))}")
    print(f"Flagged: precision {hits / max(1, found.sum()):.3f}, recall {hits / is_fraud[rest].sum():.3f}")
    for name, count in sorted(Counter(role[rest].tolist()).items()):
        print(f"  {name:13} {(role[found] == name).sum():5} of {count}")
    if not compare:
        return
    print(f"{'Ranking':44} average precision, best recall at precision {PRECISION}")
    for name, scores in [("DDF", result.risk), *baselines(market.items, graph, result.is_seed)]:
        precision, recall, _ = precision_recall_curve(is_fraud[rest], scores[rest])
        average = average_precision_score(is_fraud[rest], scores[rest])
        print(f"  {name:42} {average:.3f}  {recall[precision >= PRECISION].max():.3f}")


def baselines(items: list[Item], graph: ReviewGraph, is_seed: NDArray[np.bool_]) -> Iterator[tuple[str, NDArray[Any]]]:
    """Trained on DDF's seeds: first on the same features, then given DDF's graph as well."""
    own = standardised(account_features(items, graph)[1])
    company = Company.build(graph, DdfSettings().period_days)
    nearby = np.column_stack([company.propagate(column) for column in (*own.T, is_seed * np.float32(10))])
    warnings.filterwarnings("ignore", "Some inputs do not have OOB scores")  # the seeds, which are not evaluated
    for label, features in (("same features", own), ("neighbours' features", nearby)):
        linear = LogisticRegression(class_weight="balanced", max_iter=300).fit(features, is_seed)
        yield f"logistic regression, {label}", linear.decision_function(features)
        # Out of bag, because a tree that trained on a missed fraudster was told that it is honest.
        forest = RandomForestClassifier(60, class_weight="balanced", max_samples=0.5, oob_score=True, random_state=0)
        yield f"random forest, {label}", forest.fit(features, is_seed).oob_decision_function_[:, 1]


def real(folder: Path) -> None:
    reviews = load_reviews([folder / "amazon-instruments.jsonl.gz"])
    items, graph = reviews.items, reviews.graph
    result = detect(items, graph, known={})
    outcome = "abstains" if result is None else f"flags {result.flagged.sum()}"
    print(f"\nReal reviews by {graph.n_accounts:,} accounts, no labels: DDF {outcome}")
    random = np.random.default_rng(0)
    for mistakes in (1, 5, 30, 150):
        others = []
        for _ in range(TRIALS):
            known = dict.fromkeys(random.choice(graph.n_accounts, mistakes, replace=False).tolist(), True)
            if result := detect(items, graph, known=known):
                others.append(int((result.flagged & ~result.is_seed).sum()))
        print(f"Others flagged when {mistakes} random accounts are labelled as fraud: {sorted(others)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs="*", default=[21])
    parser.add_argument("--no-devices", action="store_true")
    parser.add_argument("--no-baselines", action="store_true")
    parser.add_argument("--size", type=float, default=1, help="as a multiple of the paper's")
    parser.add_argument("--data", type=Path, help="the folder with amazon-instruments.jsonl.gz")
    arguments = parser.parse_args()
    for seed in arguments.seeds:
        simulated(seed, devices=not arguments.no_devices, size=arguments.size, compare=not arguments.no_baselines)
    if arguments.data:
        real(arguments.data)


if __name__ == "__main__":
    main()

"""Simulated rings planted in a shop's real reviews: precision and recall over accounts, shape by shape.

python -m benchmarks.graph.planted_rings DATA_FOLDER
"""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.graph.planting import Planter, Shape
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.rings.search import find_rings
from chaffwall.classifiers.item import Item
from chaffwall.cli.graph.source import load_reviews
from chaffwall.cli.output import print_table

SHAPES = {
    "15 accounts, 8 targets, a month": Shape(),
    "5 accounts, 3 targets, 5 days": Shape(5, 3, 1, 5),
    "5 accounts, 3 targets, 3 months": Shape(5, 3, 1, 90),
    "5 existing accounts, 3 targets, 2 weeks": Shape(5, 3, 1, 14, existing=True),
    "6 accounts, 60% of 5 targets": Shape(6, 5, 0.6),
    "5 accounts, half of 30 targets": Shape(5, 30, 0.5, 60),
    "40 accounts, 70% of 3 targets": Shape(40, 3, 0.7, 20),
    "60 accounts, half of 30 targets, 4 months": Shape(60, 30, 0.5, 120),
    "60 accounts, 15% of 30 targets, 3 months": Shape(60, 30, 0.15, 90),
    "existing accounts, 6 months": Shape(existing=True, days=180),
    "existing accounts, half of any 8 products, 4 months": Shape(15, 8, 0.5, 120, True, quiet_targets=False),
    "demoting": Shape(aim="demote"),
    "promoting and demoting, a target at a time": Shape(days=180, aim="both", in_turn=True),
    "no camouflage": Shape(camouflage=0),
    "4 targets among 8 of the 12 best sellers": Shape(targets=4, camouflage=8, camouflage_pool=12),
}
CROWDS: dict[str, Callable[[Planter], list[Item]]] = {
    "a small panel of testers": lambda planter: planter.testers(60, 12, 20),
    "a large panel of testers": lambda planter: planter.testers(400, 200, 35),
    "fans who review a series at one sitting": lambda planter: planter.fans(),
    "fans who review each volume on release": lambda planter: planter.fans(on_release=True),
    "devotees of a series, new to the shop": lambda planter: planter.followers(25, 5, are_new=True),
    "buyers of a bundle": lambda planter: planter.colleagues(30, 2),
    "an office with the same purchases": lambda planter: planter.colleagues(15, 4),
}


def any_shape(draw: random.Random) -> Shape:
    return Shape(
        draw.choice([5, 6, 8, 12, 20, 40, 60]),
        draw.choice([3, 4, 5, 8, 12, 20, 30]),
        draw.choice([0.4, 0.6, 0.8, 1]),
        draw.choice([3, 14, 45, 120, 200]),
        draw.random() < 0.5,
        draw.choice(["promote", "promote", "demote", "both"]),
        draw.choice([0, 2, 5, 10]),
        draw.choice([20, 50, 200]),
        draw.random() < 0.7,
        draw.random() < 0.2,
        draw.choice([0, 0.1, 0.25, 0.25]),
    )


def accused(reviews: Sequence[Item]) -> set[str]:
    graph, accounts, _ = ReviewGraph.from_items(reviews)
    return {accounts[account] for ring in find_rings(graph) for account in ring.accounts}


def measure(honest: list[Item], shape: Shape | None, seeds: range) -> tuple[float | None, float]:
    """Precision and recall. Without a shape, each trial plants four random ones."""
    right = named = planted = 0
    for seed in seeds:
        planter = Planter(honest, seed)
        shapes = [shape] if shape else [any_shape(planter.random) for _ in range(4)]
        rings = [planter.ring(each) for each in shapes]
        members = {member for ring, _ in rings for member in ring}
        found = accused(honest + [review for _, reviews in rings for review in reviews])
        right, named, planted = right + len(found & members), named + len(found), planted + len(members)
    return right / named if named else None, right / planted


def main(
    data: Path,
    reviews: str = "amazon-instruments.jsonl.gz",
    trials: int = 4,
    seed: Annotated[int, typer.Option(help="The first trial's. Those under 2,000 chose the settings.")] = 2_000,
) -> None:
    honest, seeds = load_reviews([data / reviews]).items, range(seed, seed + trials)
    rows = [(name, *measure(honest, shape, seeds)) for name, shape in SHAPES.items()]
    rows.append(("four random shapes at once", *measure(honest, None, range(seed, seed + 5 * trials))))
    with_testers = honest + Planter(honest, seed).testers(150, 80, 25)
    rows.append(("the same, beside a panel of testers", *measure(with_testers, None, range(seed, seed + 2 * trials))))
    print_table(["ring", "precision", "recall"], rows, title=f"Simulated rings in {reviews}")

    wrong = [("untouched", len(accused(honest)))]
    for name, crowd in CROWDS.items():
        wrong.append((name, sum(len(accused(honest + crowd(Planter(honest, trial)))) for trial in seeds)))
    print_table(["no ring planted", "accounts accused in all trials"], wrong)


if __name__ == "__main__":
    typer.run(main)

"""Fits the weights that tell a ring from an honest crowd, and prints them for `rings/intent.py`.

python -m benchmarks.graph.ring_intent DATA_FOLDER
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer
from sklearn.linear_model import LogisticRegression

from benchmarks.graph.planted_rings import any_shape
from benchmarks.graph.planting import Planter
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.rings.intent import Signs, signs_of
from chaffwall.classifiers.graph.rings.search import unlikely_blocks
from chaffwall.classifiers.graph.rings.timelines import Timelines
from chaffwall.classifiers.item import Item
from chaffwall.cli.graph.source import load_reviews


def examples(honest: Sequence[Item], seed: int) -> Iterator[tuple[Signs, bool]]:
    """Each significant block that the search meets among four rings and two crowds, unless it mixes the two."""
    planter = Planter(honest, seed)
    draw = planter.random
    shapes = [any_shape(draw) for _ in range(4)]
    if seed % 3 == 0:
        shapes[0] = replace(shapes[0], accounts=draw.randint(10, 40), targets=2, days=draw.randint(3, 45), mild=0)
    if seed % 3 == 1:
        shapes[0] = replace(shapes[0], new_targets=True, aim="promote", in_turn=False, days=draw.randint(3, 45))
    fake = [review for shape in shapes for review in planter.ring(shape)[1]]
    crowds: list[Callable[[], list[Item]]] = [
        lambda: planter.testers(draw.choice([12, 30, 80, 200]), draw.randint(6, 60), draw.randint(12, 30)),
        lambda: planter.fans(draw.randint(40, 200), draw.randint(3, 8), on_release=draw.random() < 0.7),
        lambda: planter.followers(draw.choice([6, 10, 20, 60]), draw.randint(3, 8), are_new=draw.random() < 0.6),
        lambda: planter.colleagues(draw.randint(12, 80), 2),
    ]
    crowd = draw.choice(crowds)() + planter.colleagues(draw.randint(5, 30), draw.randint(3, 5))
    lines = Timelines(ReviewGraph.from_items([*fake, *crowd, *honest])[0])
    for block, evidence in unlikely_blocks(lines):
        share = np.mean(lines.review[block.places] < len(fake))
        if evidence.significant and not 0.2 < share < 0.8:
            yield signs_of(lines, block), bool(share > 0.5)


def main(data: Path, trials: int = 400) -> None:
    honest = load_reviews([data / "amazon-instruments.jsonl.gz"]).items
    signs, is_ring = zip(
        *(example for seed in range(trials) for example in dict.fromkeys(examples(honest, seed))), strict=True
    )
    model = LogisticRegression(C=1, max_iter=1_000).fit(signs, is_ring)
    print(
        f"{sum(is_ring)} blocks of rings and {is_ring.count(False)} of crowds; {model.score(signs, is_ring):.1%} right"
    )
    print(f"BIAS = {model.intercept_[0]:.1f}\nWEIGHTS = {Signs(*model.coef_[0].round(1).tolist())}")


if __name__ == "__main__":
    typer.run(main)

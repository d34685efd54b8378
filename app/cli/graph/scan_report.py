"""A scan's results, for programs and for people."""

import sys
from collections import Counter
from typing import Any

import numpy as np
import orjson

from chaffwall.classifiers.graph.detectors import PAPER_DETECTORS
from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.scan.reviews import Reviews
from chaffwall.classifiers.graph.scan.scoring import Scan
from chaffwall.cli.output import print_table, printable

_LINES_AT_ONCE = 20_000


def _columns(reviews: Reviews, result: Scan, rows: Indices) -> dict[str, list[Any]]:
    accounts = result.graph.account[rows]
    scores = {name: result.detectors[name] for name in PAPER_DETECTORS} | {"nash": result.nash}
    nothing = [None] * len(rows)
    return {
        "external_id": [reviews.ids[row] for row in rows.tolist()],
        **{name: nothing if score is None else score[rows].tolist() for name, score in scores.items()},
        "ddf": result.ddf.risk[accounts].tolist() if result.ddf else nothing,
        "score": result.score[rows].tolist(),
        "ring": [_ring_id(ring) if ring >= 0 else None for ring in result.account_ring[accounts].tolist()],
    }


def _ring_id(index: int) -> str:
    return f"ring-{index + 1}"


def print_lines(reviews: Reviews, result: Scan) -> None:
    for start in range(0, len(result.graph), _LINES_AT_ONCE):
        columns = _columns(reviews, result, np.arange(start, min(start + _LINES_AT_ONCE, len(result.graph))))
        lines = (orjson.dumps(dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True))
        sys.stdout.buffer.write(b"\n".join(lines) + b"\n")


def print_tables(reviews: Reviews, result: Scan, top: int) -> None:
    print(
        f"Reviews: {len(result.graph):,}. Accounts: {len(reviews.accounts):,}. Products: {len(reviews.products):,}. "
        f"Suspect reviews: {result.suspect.sum():,}. Rings: {len(result.rings):,}."
    )
    if learned := result.learned:
        print(f"AUC on unseen authors: {learned.auc:.3f} with the labels, {learned.auc_without_labels:.3f} without.")
    for index, ring in enumerate(result.rings):
        story = ring.story(reviews.graph, reviews.products)
        print(f"\n{_ring_id(index)}")
        members = ", ".join(
            reviews.accounts[member] for member, _ in Counter(result.graph.account[ring.reviews]).most_common()
        )
        targets = ", ".join(target.target_id for target in story.products)
        for line in (*story.evidence, f"Accounts: {members}", f"Products: {targets}"):
            print(" ", printable(line))
    print()
    rows = np.argsort(-result.score, kind="stable")[:top]
    columns = _columns(reviews, result, rows)
    columns = {
        "external_id": columns.pop("external_id"),
        "author": [reviews.items[row].account for row in rows],
        "target": [reviews.items[row].target for row in rows],
        **columns,
    }
    print_table(list(columns), zip(*columns.values(), strict=True), title="The highest scores; 0.5 or more is suspect")

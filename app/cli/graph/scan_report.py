"""A scan's results, for programs and for people."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson

from chaffwall.classifiers.graph.detectors import PAPER_DETECTORS
from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.rings.story import Story, Vote, tell
from chaffwall.classifiers.graph.scan.looks import drifting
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
        "ring": [f"ring-{result.ring_of[each] + 1}" if each in result.ring_of else None for each in accounts.tolist()],
    }


def _with_author(reviews: Reviews) -> Indices:
    """The others only count towards their products' pace and ratings."""
    return np.flatnonzero([bool(item.account or item.author_name) for item in reviews.items])


def print_lines(reviews: Reviews, result: Scan) -> None:
    rows = _with_author(reviews)
    for start in range(0, len(rows), _LINES_AT_ONCE):
        columns = _columns(reviews, result, rows[start : start + _LINES_AT_ONCE])
        lines = (orjson.dumps(dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True))
        sys.stdout.buffer.write(b"\n".join(lines) + b"\n")


def print_tables(reviews: Reviews, result: Scan, top: int) -> None:
    rings = sum(group.kind != "burst" for group in result.groups)
    print(
        f"Reviews: {len(result.graph):,}. Accounts: {sum(map(bool, reviews.accounts)):,}. "
        f"Products: {len(reviews.products):,}. Suspect reviews: {result.suspect.sum():,}. "
        f"Rings: {rings:,}. Bursts: {len(result.groups) - rings:,}."
    )
    if learned := result.learned:
        print(f"AUC on unseen authors: {learned.auc:.3f} with the labels, {learned.auc_without_labels:.3f} without.")
    for number, story in enumerate(_stories(reviews, result), 1):
        print(f"\nring-{number}" if number <= rings else f"\nburst-{number - rings}")
        members = ", ".join(member.account for member in story.members) or "none"
        targets = ", ".join(target.target_id for target in story.products)
        for line in (*story.evidence, f"Accounts: {members}", f"Products: {targets}"):
            print(" ", printable(line))
    drifts = Counter((reviews.items[look.review].target, look.reason) for look in drifting(result))
    for (target, reason), count in list(drifts.items())[:top]:
        print("\n" + printable(f"Worth a look, {count} reviews of {target}: {reason}"))
    print()
    rows = _with_author(reviews)
    rows = rows[np.argsort(-result.score[rows], kind="stable")[:top]]
    columns = _columns(reviews, result, rows)
    columns = {
        "external_id": columns.pop("external_id"),
        "author": [reviews.items[row].account or reviews.items[row].author_name for row in rows],
        "target": [reviews.items[row].target for row in rows],
        **columns,
    }
    print_table(list(columns), zip(*columns.values(), strict=True), title="The highest scores; 0.5 or more is suspect")


def _stories(reviews: Reviews, result: Scan) -> Iterator[Story]:
    items = [[reviews.items[review] for review in group.reviews] for group in result.groups]
    votes = [[Vote(item.account, item.target or "", item.rating, item.created_at) for item in own] for own in items]
    ratings: dict[str, Counter[float | None]] = {vote.product: Counter() for own in votes for vote in own}
    for item in reviews.items:
        if item.target in ratings:
            ratings[item.target][item.rating] += 1
    written = dict(zip(reviews.accounts, result.graph.account_degree.tolist(), strict=True))
    for group, own in zip(result.groups, votes, strict=True):
        yield tell(own, group.cause, written, ratings, reviews.titles)

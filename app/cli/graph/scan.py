"""`chaffwall graph scan`."""

import sys
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Annotated, Any

import typer

from chaffwall.cli.file_options import reads_files
from chaffwall.cli.graph.source import ReviewFilesArgument, Reviews, SiteOption, load_reviews
from chaffwall.cli.output import JsonOption, print_table, printable, progress_bar
from chaffwall.cli.site_option import open_site
from chaffwall.files.options import FileOptions

if TYPE_CHECKING:
    from chaffwall.classifiers.graph.review_graph import Indices
    from chaffwall.classifiers.graph.scan.scoring import Scan

commands = typer.Typer()

_LINES_AT_ONCE = 20_000


@commands.command("scan")
@reads_files
def scan_reviews(
    options: FileOptions,
    files: ReviewFilesArgument = None,
    site: SiteOption = None,
    as_json: JsonOption = False,
    use_labels: Annotated[
        bool, typer.Option("--use-labels", help="Learn from the labels. No author's labels reach their own scores.")
    ] = False,
    top: Annotated[int, typer.Option(min=1, help="How many reviews the table shows; --json prints them all.")] = 25,
    seed: Annotated[int, typer.Option(min=0, help="One seed gives one result.")] = 0,
) -> None:
    """Score each review that has an author and a target, and find rings. Nothing is stored or changed."""
    from chaffwall.classifiers.graph.ddf import DdfSettings
    from chaffwall.classifiers.graph.review_graph import ReviewGraph
    from chaffwall.classifiers.graph.scan.labels import FEWEST_SPAM_ACCOUNTS, encode_labels
    from chaffwall.classifiers.graph.scan.scoring import scan
    from chaffwall.settings import load_settings

    settings = load_settings()
    ddf = DdfSettings(consecutive_days=settings.ddf_consecutive_days, devices=settings.ddf_devices)
    with progress_bar() as progress:
        reviews = load_reviews(files, site, options, progress)
        graph, accounts, products = ReviewGraph.from_items(reviews.items)
        labels = encode_labels(reviews.labels) if use_labels else None
        weights = None if files else _trained_weights(site or "default")
        result = scan(
            reviews.items, graph, labels=labels, weights=weights, ddf_settings=ddf, seed=seed, progress=progress
        )
    if not reviews.items:
        print("No review has both an author and a target, so there is nothing to score.", file=sys.stderr)
        return
    if use_labels and not result.learned:
        print(
            f"Note: the labels were not used. It takes spam from {FEWEST_SPAM_ACCOUNTS} authors or more, "
            "and a better ranking with the labels than without.",
            file=sys.stderr,
        )
    if as_json:
        _print_lines(reviews, result)
    else:
        _print_report(reviews, result, accounts, products, top)


def _trained_weights(name: str) -> dict[str, float] | None:
    from chaffwall.services.graph import scans

    db, site = open_site(name)
    with closing(db):
        return scans.weights_of(db, site)


def _columns(reviews: Reviews, result: "Scan", rows: "Indices") -> dict[str, list[Any]]:
    from chaffwall.classifiers.graph.detectors import PAPER_DETECTORS

    accounts = result.graph.account[rows]
    scores = {name: result.detectors[name] for name in PAPER_DETECTORS} | {"nash": result.nash}
    nothing = [None] * len(rows)
    return {
        "external_id": [reviews.external_ids[row] for row in rows.tolist()],
        **{name: nothing if score is None else score[rows].tolist() for name, score in scores.items()},
        "ddf": result.ddf.risk[accounts].tolist() if result.ddf else nothing,
        "score": result.score[rows].tolist(),
        "ring": [_ring_id(ring) if ring >= 0 else None for ring in result.account_ring[accounts].tolist()],
    }


def _ring_id(index: int) -> str:
    return f"ring-{index + 1}"


def _print_lines(reviews: Reviews, result: "Scan") -> None:
    import numpy as np
    import orjson

    for start in range(0, len(result.graph), _LINES_AT_ONCE):
        columns = _columns(reviews, result, np.arange(start, min(start + _LINES_AT_ONCE, len(result.graph))))
        lines = (orjson.dumps(dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True))
        sys.stdout.buffer.write(b"\n".join(lines) + b"\n")


def _print_report(reviews: Reviews, result: "Scan", accounts: Sequence[str], products: Sequence[str], top: int) -> None:
    import numpy as np

    from chaffwall.classifiers.graph.rings.story import tell

    print(
        f"Reviews: {len(result.graph):,}. Accounts: {len(accounts):,}. Products: {len(products):,}. "
        f"Suspect reviews: {result.suspect.sum():,}. Rings: {len(result.rings):,}."
    )
    if learned := result.learned:
        print(f"AUC on unseen authors: {learned.auc:.3f} with the labels, {learned.auc_without_labels:.3f} without.")
    for index, story in enumerate(tell(result.rings, result.graph, accounts, products)):
        print(f"\n{_ring_id(index)}")
        members = ", ".join(member.account for member in story.members)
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

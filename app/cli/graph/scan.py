"""`chaffwall graph scan`."""

import sys
from contextlib import closing
from typing import Annotated

import typer

from chaffwall.cli.file_options import reads_files
from chaffwall.cli.graph.source import ReviewFilesArgument, StoredReviewsOption, load_reviews
from chaffwall.cli.output import JsonOption, progress_bar
from chaffwall.cli.site_option import open_site
from chaffwall.files.options import FileOptions
from chaffwall.settings import load_settings

commands = typer.Typer()


@commands.command("scan")
@reads_files
def scan_reviews(
    options: FileOptions,
    files: ReviewFilesArgument = None,
    site: StoredReviewsOption = None,
    as_json: JsonOption = False,
    use_labels: Annotated[
        bool, typer.Option("--use-labels", help="Learn from the labels. No author's labels reach their own scores.")
    ] = False,
    top: Annotated[int, typer.Option(min=1, help="How many reviews the table shows; --json prints them all.")] = 25,
    seed: Annotated[int, typer.Option(min=0, help="One seed gives one result.")] = 0,
) -> None:
    """Score each review that has an author and a target, and find rings and bursts. Nothing is stored or changed."""
    from chaffwall.classifiers.graph.ddf import DdfSettings
    from chaffwall.classifiers.graph.scan.labels import FEWEST_SPAM_ACCOUNTS
    from chaffwall.classifiers.graph.scan.scoring import scan
    from chaffwall.cli.graph import scan_report

    settings = load_settings()
    ddf = DdfSettings(consecutive_days=settings.ddf_consecutive_days, devices=settings.ddf_devices)
    with progress_bar() as progress:
        reviews = load_reviews(files, site, options, progress)
        labels = reviews.labels if use_labels else None
        weights = None if files else _trained_weights(site or "default")
        result = scan(
            reviews.items, reviews.graph, labels=labels, weights=weights, ddf_settings=ddf, seed=seed, progress=progress
        )
    if not any(item.account or item.author_name for item in reviews.items):
        print("No review has both an author and a target, so there is nothing to score.", file=sys.stderr)
        return
    if use_labels and not result.learned:
        print(
            f"Note: the labels were not used. It takes spam from {FEWEST_SPAM_ACCOUNTS} authors or more, "
            "and a better ranking with the labels than without.",
            file=sys.stderr,
        )
    if as_json:
        scan_report.print_lines(reviews, result)
    else:
        scan_report.print_tables(reviews, result, top)


def _trained_weights(name: str) -> dict[str, float] | None:
    from chaffwall.services.graph import status

    db, site = open_site(name)
    with closing(db):
        return status.weights_of(db, site)

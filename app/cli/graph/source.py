"""The reviews that a graph command works on: those of files, or a site's stored ones."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple, TypeAlias

import typer

from chaffwall.classifiers.item import Item, Progress, no_progress
from chaffwall.cli.file_options import stream_records
from chaffwall.cli.site_option import open_site
from chaffwall.errors import Refusal
from chaffwall.files.options import FileOptions

if TYPE_CHECKING:
    from chaffwall.domain import FileRecord, Label

ReviewFilesArgument: TypeAlias = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FILE]...",
        help="Reviews, in any format that `import` reads. Without a file, the site's stored reviews.",
        show_default=False,
    ),
]
SiteOption: TypeAlias = Annotated[
    str | None, typer.Option("--site", metavar="NAME", help="Whose stored reviews to read.", show_default="default")
]


class Reviews(NamedTuple):
    """The records that have an author and a target, in order."""

    external_ids: list[str | None]
    items: list[Item]
    labels: list["Label | None"]


_Row: TypeAlias = tuple[str | None, Item, "Label | None"]


def load_reviews(
    files: Sequence[Path] | None,
    site: str | None = None,
    options: FileOptions | None = None,
    progress: Progress = no_progress,
) -> Reviews:
    """Files need no database, and none is opened for them."""
    if files and site:
        raise Refusal("Give either FILE or --site, not both.")
    rows = _of_files(stream_records(files, options or FileOptions(), progress)) if files else _of_site(site)
    reviews = Reviews([], [], [])
    for external_id, item, label in rows:
        reviews.external_ids.append(external_id)
        reviews.items.append(item)
        reviews.labels.append(label)
    return reviews


def _of_files(records: Iterable["FileRecord"]) -> Iterator[_Row]:
    from chaffwall.classifiers.graph.scan.slimming import Slimmer

    slim, left_out = Slimmer(), 0
    for record in records:
        item = record.to_item()
        if item.account is not None and item.target is not None:
            yield record.external_id, slim(item), record.label
        else:
            left_out += not record.describes_account
    if left_out:
        print(
            f"Note: {left_out:,} of the records have no author or no target, and are left out. "
            "--map author_id=COLUMN and --map target_id=COLUMN name their columns.",
            file=sys.stderr,
        )


def _of_site(name: str | None) -> Iterator[_Row]:
    from chaffwall.store.graph import reviews as graph_reviews

    db, site = open_site(name or "default")
    try:
        for review in graph_reviews.stream(db, site.id):
            yield review.external_id or review.id, review.item, review.label
    finally:
        db.close()

"""The reviews that a graph command works on: those of files, or a site's stored ones."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

from chaffwall.classifiers.item import Item, Progress, no_progress
from chaffwall.cli.file_options import stream_records
from chaffwall.cli.site_option import open_site
from chaffwall.domain import FileRecord
from chaffwall.errors import Refusal
from chaffwall.files.options import FileOptions

if TYPE_CHECKING:
    from chaffwall.classifiers.graph.scan.reviews import Reviews

ReviewFilesArgument: TypeAlias = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FILE]...",
        help="Reviews, in any format that `import` reads. Without a file, the site's stored reviews.",
        show_default=False,
    ),
]
StoredReviewsOption: TypeAlias = Annotated[
    str | None, typer.Option("--site", metavar="NAME", help="Whose stored reviews to read.", show_default="default")
]


def load_reviews(
    files: Sequence[Path] | None,
    site: str | None = None,
    options: FileOptions | None = None,
    progress: Progress = no_progress,
) -> "Reviews":
    """Files need no database, and none is opened for them."""
    from chaffwall.classifiers.graph.scan.reviews import Reviews

    if files and site:
        raise Refusal("Give either FILE or --site, not both.")
    if files:
        return Reviews.of(_rows(stream_records(files, options or FileOptions(), progress)))

    from chaffwall.store.graph.reviews import SITES_OWN_ID, stream

    db, stored = open_site(site or "default")
    with closing(db):
        return Reviews.of(stream(db, stored.id, progress, SITES_OWN_ID))


def _rows(records: Iterable[FileRecord]) -> Iterator[tuple[str | None, Item, str | None]]:
    left_out = 0
    for record in records:
        item = record.to_item()
        left_out += (not (item.account or item.author_name) or item.target is None) and not record.describes_account
        yield record.external_id, item, record.label
    if left_out:
        print(
            f"Note: {left_out:,} of the records have no author or no target, and get no score. "
            "--map author_id=COLUMN and --map target_id=COLUMN name their columns.",
            file=sys.stderr,
        )

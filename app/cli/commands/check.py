"""`chaffwall check`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import orjson
import typer

from chaffwall.classifiers.item import Kind
from chaffwall.cli.file_options import FORMATS, reads_files, stream_rows
from chaffwall.cli.output import JsonOption, printable, progress_bar
from chaffwall.cli.site_option import SiteOption, open_site
from chaffwall.domain import Record, storable, validated
from chaffwall.errors import Refusal
from chaffwall.files.options import FileOptions
from chaffwall.files.remarks import Skipped
from chaffwall.garbage import seldom_collected
from chaffwall.services.shapes import verdict_shape
from chaffwall.services.verdicts.pipeline import Offer, Pipeline
from chaffwall.settings import load_settings
from chaffwall.store.row import Submission

_BATCH, _BATCH_CHARACTERS = 1_000, 8_000_000


@reads_files
def check(
    options: FileOptions,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help=FORMATS, show_default=False)] = None,
    text: Annotated[str | None, typer.Option("--text", help="Judge this text instead of a file.")] = None,
    rating: Annotated[float | None, typer.Option(help="Stars, which make the --text a review.")] = None,
    kind: Annotated[Kind | None, typer.Option(help="Of the --text, or of every row of the file.")] = None,
    site: SiteOption = "default",
    as_json: JsonOption = False,
) -> None:
    if bool(files) == (text is not None) or (files and rating is not None):
        raise Refusal('Give either a FILE or --text "…". --rating goes with --text.')

    @seldom_collected()
    def show(records: Iterable[Record | Skipped]) -> None:
        if kind:
            records = (row if isinstance(row, Skipped) else row.model_copy(update={"kind": kind}) for row in records)
        rows = _judged(site, records)
        if as_json:
            _print_lines(rows)
        elif files:
            _print_table(rows)
        elif not isinstance(row := next(rows), Skipped):
            _print_verdict(row)

    if not files:
        show([validated(Record, {"content": text, "rating": rating})])
    elif sys.stdout.isatty():  # the verdicts show the progress, and a bar would draw over them
        show(stream_rows(files, options))
    else:
        with progress_bar() as progress:
            show(stream_rows(files, options, progress))


def _judged(site: str, records: Iterable[Record | Skipped]) -> Iterator[Submission | Skipped]:
    """A row that could not be read keeps its place."""
    db, found = open_site(site)
    pipeline = Pipeline(db, load_settings().trusted_proxies)
    rows = judged = 0
    for batch in _batches(records):
        readable = [row for row in batch if not isinstance(row, Skipped)]
        outcomes = iter(pipeline.judge([Offer(found, readable, dry_run=True)])[0])
        yield from (row if isinstance(row, Skipped) else next(outcomes).submission for row in batch)
        rows, judged = rows + len(batch), judged + len(readable)
    if rows and not judged:
        raise Refusal("No row could be read.")


def _batches(records: Iterable[Record | Skipped]) -> Iterator[list[Record | Skipped]]:
    batch: list[Record | Skipped] = []
    characters = 0
    for record in records:
        batch.append(record)
        if not isinstance(record, Skipped):
            characters += len(record.content or "") + len(record.context or "")
        if len(batch) == _BATCH or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _print_lines(rows: Iterable[Submission | Skipped]) -> None:
    for row in rows:
        if isinstance(row, Skipped):
            shape = {"verdict": None, "error": storable(row.cause), "file": storable(row.file), "line": row.line}
        else:
            shape = verdict_shape(row)
        sys.stdout.buffer.write(orjson.dumps(shape) + b"\n")


def _print_verdict(row: Submission) -> None:
    print(f"{row.verdict} (score {row.score:.3f}, model {row.model})")
    for reason in row.why:
        print(printable(f"  {reason.signal}: {reason.text}"))


def _print_table(rows: Iterable[Submission | Skipped]) -> None:
    """Line by line, since a file may be too long to lay out at once."""
    verdicts: Counter[str] = Counter()
    for number, row in enumerate(rows, 1):
        if number == 1:
            print(f"{'Id or row':<14}  Verdict  Score  {'Text':<44}  Reason")
        if isinstance(row, Skipped):
            print(f"{number:<14}  {'-':<7}  {'-':<5}  {'':<44}  Not read: {printable(row.cause)}")
            continue
        verdicts[row.verdict] += 1
        name = _shortened(row.external_id or str(number), 14)
        text = _shortened(row.content or row.title or row.author_name or row.author_id or "", 44)
        reason = next((reason.text for reason in row.why), "")
        print(f"{name}  {row.verdict:<7}  {row.score:.3f}  {text}  {printable(reason)}")
    print(f"{verdicts.total()} checked: {verdicts['ham']} ham, {verdicts['hold']} hold, {verdicts['spam']} spam.")


def _shortened(text: str, width: int) -> str:
    return printable(text if len(text) <= width else text[: width - 1] + "…").ljust(width)

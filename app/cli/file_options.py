"""The arguments and options of every command that reads files, and the records that they stand for."""

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

from chaffwall.classifiers.item import Progress, no_progress
from chaffwall.cli.output import printable
from chaffwall.domain import FileRecord
from chaffwall.errors import Refusal
from chaffwall.files.dates import DateOrder
from chaffwall.files.options import FileOptions, parse_pairs
from chaffwall.files.reading import read_records
from chaffwall.files.remarks import Remark, Repair, Skipped

FORMATS = "CSV, XLSX, JSON, JSON Lines, WordPress or Disqus XML, or Isso's database; gzipped, zipped or not."
FileArgument: TypeAlias = Annotated[Path, typer.Argument(metavar="FILE", help=FORMATS, show_default=False)]
FilesArgument: TypeAlias = Annotated[list[Path], typer.Argument(metavar="FILE...", help=FORMATS, show_default=False)]


def _options(
    *,
    mapping: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="FIELD=COLUMN", help="Read a field from this column; FIELD= leaves it out."),
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="How to read 01/02/2024, if the file does not show.")
    ] = None,
    spam_value: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="A value of the label column that means spam.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The text encoding, if it is detected wrongly.")
    ] = None,
) -> FileOptions:
    return FileOptions(parse_pairs(mapping or ()), date_order, spam_value or [], encoding)


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the four options above, which reach it as its first parameter."""
    shared = inspect.signature(_options).parameters
    parameters = [*list(inspect.signature(command).parameters.values())[1:], *shared.values()]

    @wraps(command)
    def run(**given: Any) -> None:
        command(_options(**{name: given.pop(name) for name in shared}), **given)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def report(remark: Remark) -> None:
    heading = "Skipped" if isinstance(remark, Skipped) else "Repaired" if isinstance(remark, Repair) else "Note on"
    print(heading, printable(str(remark)), file=sys.stderr)


def stream_rows(
    paths: Iterable[Path], options: FileOptions, progress: Progress = no_progress
) -> Iterator[FileRecord | Skipped]:
    """Each row of the files in order. Skipped rows and repairs are also named on standard error."""
    for path in paths:
        for entry in read_records(path, options, progress=progress):
            if isinstance(entry, Remark):
                report(entry)
            if isinstance(entry, Skipped) or not isinstance(entry, Remark):
                yield entry


def stream_records(paths: Iterable[Path], options: FileOptions, progress: Progress) -> Iterator[FileRecord]:
    """The rows that could be read."""
    for path in paths:
        read = skipped = False
        for row in stream_rows([path], options, progress):
            if isinstance(row, Skipped):
                skipped = True
            else:
                read = True
                yield row
        if skipped and not read:
            raise Refusal(f"No row of {path.name} could be read.")

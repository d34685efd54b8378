"""The arguments and options of every command that reads files, and the records that they stand for.

def evaluate(files: FilesArgument, mapping: MapOption = None, date_order: DateOrderOption = None,
             spam_values: SpamValueOption = None, encoding: EncodingOption = None) -> None:
    records = stream_records(files, mapping, date_order, spam_values, encoding, progress=progress)
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

import typer

from chaffwall.classifiers.item import Progress, no_progress
from chaffwall.cli.output import printable
from chaffwall.errors import Refusal

if TYPE_CHECKING:
    from chaffwall.domain import FileRecord
    from chaffwall.files.remarks import Remark, Skipped

FORMATS = "CSV, XLSX, JSON, JSON Lines, WordPress or Disqus XML, or Isso's database; gzipped, zipped or not."
FileArgument: TypeAlias = Annotated[Path, typer.Argument(metavar="FILE", help=FORMATS, show_default=False)]
FilesArgument: TypeAlias = Annotated[list[Path], typer.Argument(metavar="FILE...", help=FORMATS, show_default=False)]
MapOption: TypeAlias = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="FIELD=COLUMN", help="Read a field from this column; FIELD= leaves it out."),
]
DateOrderOption: TypeAlias = Annotated[
    Literal["dmy", "mdy"] | None,
    typer.Option("--date-order", help="How to read 01/02/2024, if the file does not show."),
]
SpamValueOption: TypeAlias = Annotated[
    list[str] | None, typer.Option("--spam-value", metavar="VALUE", help="A value of the label column that means spam.")
]
EncodingOption: TypeAlias = Annotated[
    str | None, typer.Option("--encoding", metavar="NAME", help="The text encoding, if it is detected wrongly.")
]


def parse_mapping(pairs: Iterable[str] | None) -> dict[str, str]:
    from chaffwall.files.columns import parse_pairs

    return parse_pairs(pairs or ())


def report(remark: "Remark") -> None:
    from chaffwall.files.remarks import Repair, Skipped

    heading = "Skipped" if isinstance(remark, Skipped) else "Repaired" if isinstance(remark, Repair) else "Note on"
    print(heading, printable(str(remark)), file=sys.stderr)


def stream_rows(
    paths: Iterable[Path],
    mapping: Iterable[str] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    spam_values: list[str] | None = None,
    encoding: str | None = None,
    *,
    progress: Progress = no_progress,
) -> Iterator["FileRecord | Skipped"]:
    """Each row of the files in order. Skipped rows and repairs are also named on standard error."""
    from chaffwall.files.reading import Remark, Skipped, read_records

    columns = parse_mapping(mapping)
    for path in paths:
        for entry in read_records(
            path,
            mapping=columns,
            date_order=date_order,
            spam_values=spam_values or (),
            encoding=encoding,
            progress=progress,
        ):
            if isinstance(entry, Remark):
                report(entry)
            if isinstance(entry, Skipped) or not isinstance(entry, Remark):
                yield entry


def stream_records(
    paths: Iterable[Path],
    mapping: Iterable[str] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    spam_values: list[str] | None = None,
    encoding: str | None = None,
    *,
    progress: Progress = no_progress,
) -> Iterator["FileRecord"]:
    """The rows that could be read."""
    from chaffwall.domain import FileRecord

    for path in paths:
        read = skipped = False
        for row in stream_rows([path], mapping, date_order, spam_values, encoding, progress=progress):
            if isinstance(row, FileRecord):
                read = True
                yield row
            else:
                skipped = True
        if skipped and not read:
            raise Refusal(f"No row of {path.name} could be read.")

"""Rows of XLSX workbooks."""

import subprocess
import sys
from collections.abc import Iterator, Mapping
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path

import orjson

from chaffwall.errors import Refusal, TooLarge
from chaffwall.files.formats.tables import (
    HEADER_WITHIN,
    Cells,
    column_names,
    find_header,
    implied_header,
    titles_remark,
    under_header,
)
from chaffwall.files.remarks import Remark, Row, Unrecognised, quoted
from chaffwall.files.sources import Source, on_disk

MAX_WORKBOOK = 256 * 2**20
MAX_MEMORY = 768 * 2**20
MAX_SECONDS = 120


def workbook_rows(source: Source, mapping: Mapping[str, str]) -> Iterator[Row | Remark]:
    if source.size > MAX_WORKBOOK:
        raise TooLarge(f"{source.name} unpacks to more than {MAX_WORKBOOK // 2**20} MB. Save it as CSV.")
    unrecognised: list[Unrecognised] = []
    read_one = False
    for index, (title, rows) in enumerate(groupby(_dumped(source), key=itemgetter(0))):
        name = f"{source.name}, sheet {quoted(title)}"
        try:
            for row in _sheet_rows(source, name, ((line, cells) for _, line, cells in rows), mapping):
                if index and isinstance(row, tuple):
                    yield Remark(source.name, 0, f"sheet {quoted(title)} was read too, and counts its own lines")
                    index = 0
                yield row
            read_one = True
        except Unrecognised as refusal:
            unrecognised.append(refusal)
    if unrecognised and not read_one:
        raise unrecognised[0]
    yield from (Remark(source.name, 0, f"left out: {refusal}") for refusal in unrecognised)


def _sheet_rows(source: Source, name: str, rows: Iterator[Cells], mapping: Mapping[str, str]) -> Iterator[Row | Remark]:
    top = list(islice(rows, HEADER_WITHIN))
    names = [column_names(cells) for _, cells in top]
    if header := implied_header(names):
        at = -1
    else:
        header = names[at := find_header(name, names, mapping)]
        yield from titles_remark(name, at)
    yield from under_header(source, name, header, chain(top[at + 1 :], rows), mapping)


def _dumped(source: Source) -> Iterator[tuple[str, int, list[object]]]:
    script = Path(__file__).with_name("calamine_process.py")
    with on_disk(source.open) as copy, copy.with_name("rows").open("w+b") as rows:
        command = [sys.executable, "-P", str(script), str(copy), str(MAX_MEMORY)]
        try:
            subprocess.run(command, stdout=rows, stderr=subprocess.DEVNULL, timeout=MAX_SECONDS, check=True)
        except subprocess.SubprocessError:
            raise Refusal(
                f"{source.name} is a damaged workbook, or needs more than {MAX_MEMORY // 2**20} MB to open. "
                "Save it as CSV."
            ) from None
        rows.seek(0)
        yield from map(orjson.loads, rows)

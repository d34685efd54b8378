"""Rows of XLSX workbooks."""

import re
import zipfile
from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import chain, islice

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from app.errors import Refusal, TooLarge
from app.files.remarks import Remark, Row, Unrecognised, quoted
from app.files.sources import BLOCK, Source
from app.files.tables import HEADER_WITHIN, column_names, find_header, tidied, under_header

# A sheet is read whole, into a grid that spans its first cell to its last.
MAX_WORKBOOK = 256 * 2**20
MAX_CELLS = 8_000_000

_CELL = re.compile(rb"""\br\s*=\s*["']([A-Za-z]*)(\d+)""")


def workbook_rows(source: Source, mapping: Mapping[str, str]) -> Iterator[Row | Remark]:
    _check_size(source)
    unrecognised: list[Unrecognised] = []
    try:
        with source.open() as raw:
            workbook = CalamineWorkbook.from_filelike(raw, load_merged_cells=False)
        sheets = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        for title in sheets:
            name = source.name if len(sheets) == 1 else f"{source.name}, sheet {quoted(title)}"
            try:
                yield from _sheet_rows(source, name, workbook, title, mapping)
            except Unrecognised as refusal:
                unrecognised.append(refusal)
    except CalamineError as error:
        raise Refusal(f"{source.name} cannot be read as a workbook: {error}.") from None
    if unrecognised and len(unrecognised) == len(sheets):
        raise unrecognised[0]
    yield from (Remark(source.name, 0, f"left out: {refusal}") for refusal in unrecognised)


def _sheet_rows(
    source: Source, name: str, workbook: CalamineWorkbook, title: str, mapping: Mapping[str, str]
) -> Iterator[Row | Remark]:
    sheet = workbook.get_sheet_by_name(title)
    if sheet.start is None:
        raise Unrecognised(f"{name} is empty.")
    rows = ((line, cells) for line, cells in enumerate(sheet.iter_rows(), 1) if any(cell != "" for cell in cells))
    top = list(islice(rows, HEADER_WITHIN))
    names = [column_names(cells) for _, cells in top]
    at = find_header(name, names, mapping)
    yield from under_header(name, names[at], tidied(source, names[at], chain(top[at + 1 :], rows), mapping), mapping)


def _check_size(source: Source) -> None:
    advice = "Save it as CSV, which has no such limit."
    if source.size > MAX_WORKBOOK:
        raise TooLarge(f"{source.name} unpacks to more than {MAX_WORKBOOK // 2**20} MB. {advice}")
    with source.open() as raw, zipfile.ZipFile(raw) as archive:
        for member in archive.infolist():
            height = width = 0
            with archive.open(member) as part:
                tail = b""
                while block := part.read(BLOCK):
                    if cells := _CELL.findall(tail + block):
                        height = max(height, *(int(row[:12]) for _, row in cells))
                        width = max(width, *map(_column_number, {column for column, _ in cells}))
                    tail = block[-64:]
            if height * width > MAX_CELLS:
                raise TooLarge(f"{source.name} has a sheet that spans more than {MAX_CELLS:,} cells. {advice}")


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - 64, letters[:8].upper(), 0)

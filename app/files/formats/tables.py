"""Rows of CSV files, and the search for a header that they share with workbooks."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, islice, zip_longest
from typing import Any, TypeAlias

from chaffwall.errors import Refusal
from chaffwall.files.cells import Exact, unprotect
from chaffwall.files.columns import listed, plan_for
from chaffwall.files.layouts import OWN, plain
from chaffwall.files.remarks import Remark, Repair, Row, Skipped, Unrecognised, place, quoted
from chaffwall.files.sources import MAX_ROW, STRAY, Source

HEADER_WITHIN = 50
MAX_COLUMNS = 2_000
_TOTALS = ("Total", "TOTAL", "Totals", "Grand Total", "Sum")
_NO_DELIMITER = "\ud800"  # no decoder gives this

Cells: TypeAlias = tuple[int, Sequence[Any]]


def csv_rows(source: Source, mapping: Mapping[str, str]) -> Iterator[Row | Remark]:
    csv.field_size_limit(MAX_ROW + 1)
    top = list(islice(filter(str.strip, source.head().splitlines()), HEADER_WITHIN))
    readings = [
        (delimiter, line, column_names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))))
        for line in top
        for delimiter in ",;\t|"
    ]
    delimiter, line, header = readings[find_header(source.name, [names for _, _, names in readings], mapping)]
    padded = line.count(f"{delimiter} ") == len(header) - 1 > 0
    rows = _split(source, delimiter if len(header) > 1 else _NO_DELIMITER, padded)
    # Lines above the header are titles, whatever their quotes.
    for row in rows:
        if not isinstance(row, Remark) and column_names(row[1]) == header:
            break
    else:
        raise Unrecognised(f"{source.name}: the header must be one line of column names.")
    yield from under_header(source.name, header, tidied(source, header, rows, mapping), mapping)


def find_header(name: str, rows: Sequence[Sequence[str]], mapping: Mapping[str, str]) -> int:
    """The row that names the most fields; a title above it names few or none."""
    plans = {index: plan_for(row, mapping) for index, row in enumerate(rows) if len(row) <= MAX_COLUMNS}
    best = max(plans, key=lambda index: len(plans[index].columns), default=None)
    if best is None:
        raise Unrecognised(f"{name} has no header of up to {MAX_COLUMNS:,} columns.")
    header = rows[best] if plans[best].columns else max(rows[:20], key=lambda row: sum(map(bool, row)))
    columns = listed([column for column in header if column])
    for field, column in mapping.items():
        if column and field not in plans[best].columns:
            raise Unrecognised(f"{name} has no column {quoted(column)} for --map {field}. Its columns: {columns}.")
    if not plans[best].usable or not plans[best].columns.keys() & {"content", "title", "rating", "author_id"}:
        raise Unrecognised(
            f"{name}: no column is known to hold the text. Name it with --map content=COLUMN. "
            f"The header seems to be: {columns}."
        )
    return best


def under_header(
    name: str, header: Sequence[str], rows: Iterable[Cells | Remark], mapping: Mapping[str, str]
) -> Iterator[Row | Remark]:
    plain_names = [plain(column) for column in header]
    plan = plan_for(header, mapping)
    for column in chain(*plan.columns.values()):
        if header.count(column) > 1 or (plain_names.count(plain(column)) > 1 and column not in mapping.values()):
            raise Refusal(f"{name} has two columns named {quoted(column)}. Rename one of them.")
    width = len(header)
    holds_text = [column in plan.columns.get("content", ()) for column in header]
    for row in rows:
        if isinstance(row, Remark):
            yield row
            continue
        line, cells = row
        if not any(map(_filled, cells)) or (
            str(cells[0]).strip("\ufeff ") == header[0] and column_names(cells) == header
        ):
            continue  # an empty row, or the header of a second file joined to the first
        if any(map(_filled, cells[width:])):
            yield Skipped(name, line, f"{len(cells)} cells under {width} columns; a text with a separator needs quotes")
        elif len(cells) == 1 and width > 2:
            yield Skipped(name, line, f"one cell under {width} columns")
        elif cells[0] in _TOTALS and any(holds_text) and not any(_filled(cell) for cell in compress(cells, holds_text)):
            yield Skipped(name, line, "a row of totals")
        else:
            yield line, dict(zip_longest(header, cells[:width]))


def _filled(cell: object) -> bool:
    return not isinstance(cell, str) or isinstance(cell, Exact) or bool(cell.strip())


def column_names(cells: Sequence[object]) -> list[str]:
    return [STRAY.sub("", str(cell)).strip().strip("\ufeff") for cell in cells]


def tidied(
    source: Source, header: Sequence[str], rows: Iterable[Cells | Remark], mapping: Mapping[str, str]
) -> Iterator[Cells | Remark]:
    """Without stray characters and, in our own exports, without the apostrophes that guard against formulas."""
    own = plan_for(header, mapping).layout is OWN
    for row in rows:
        if not isinstance(row, Remark):
            line, cells = row
            joined = "".join(map(str, cells))
            if own and "'" in joined:
                cells = [unprotect(cell) if type(cell) is str else cell for cell in cells]
            if not joined.isprintable() and STRAY.search(joined):
                loose = "".join(cell for cell in cells if type(cell) is str)
                if STRAY.search(loose):
                    yield Repair(source.name, line, source.mend(loose)[1])
                    cells = [source.mend(cell)[0] if type(cell) is str else cell for cell in cells]
            row = line, cells
        yield row


def _split(source: Source, delimiter: str, padded: bool) -> Iterator[Cells | Remark]:
    """A quote that is never closed swallows the rows below it; they get one more reading, without their first line."""
    lines = source.lines()
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        length = 0
        while text := again.popleft() if again else next(lines, ""):
            length = length + len(text) if taken else len(text)
            if length > MAX_ROW:
                raise Refusal(
                    f"{place(source.name, line)}: a quote is never closed, or the row has over {MAX_ROW:,} characters."
                )
            taken.append(text)
            yield text

    line, reread_until = 1, 0
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=padded, strict=True):
                yield line, cells
                line += len(taken)
                taken.clear()
            return
        except csv.Error:
            if line + len(taken) > reread_until and not again:
                reread_until = line + len(taken)
                again.extend(taken[1:])
                del taken[1:]
            extent = f" (to line {line + len(taken) - 1})" if len(taken) > 1 else ""
            yield Skipped(source.name, line, f"a quote is not closed, or one inside a text is not doubled{extent}")
            line += len(taken)
            taken.clear()

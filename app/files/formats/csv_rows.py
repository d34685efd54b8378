"""Rows of CSV files, whatever their delimiter."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice

from chaffwall.errors import Refusal
from chaffwall.files.formats.tables import (
    HEADER_WITHIN,
    Cells,
    column_names,
    find_header,
    implied_header,
    titles_remark,
    under_header,
)
from chaffwall.files.remarks import Remark, Row, Skipped, Unrecognised, place
from chaffwall.files.sources import MAX_ROW, Source

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\ud800"  # no decoder gives this


def csv_rows(source: Source, mapping: Mapping[str, str]) -> Iterator[Row | Remark]:
    csv.field_size_limit(MAX_ROW + 1)
    head = source.head()
    top = list(islice(filter(str.strip, head.splitlines()), HEADER_WITHIN))
    if found := _without_header(head):
        delimiter, padded, header = found
        yield from under_header(source, source.name, header, _split(source, delimiter, padded), mapping)
        return
    readings = [
        (delimiter, line, column_names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))))
        for line in top
        for delimiter in _DELIMITERS
    ]
    delimiter, line, header = readings[find_header(source.name, [names for _, _, names in readings], mapping)]
    padded = line.count(f"{delimiter} ") == len(header) - 1 > 0
    rows = _split(source, delimiter if len(header) > 1 else _NO_DELIMITER, padded)
    # Lines above the header are titles, whatever their quotes.
    above = 0
    for row in rows:
        if not isinstance(row, Remark) and column_names(row[1]) == header:
            break
        above += isinstance(row, Remark) or any(map(str.strip, row[1]))
    else:
        raise Unrecognised(f"{source.name}: the header must be one line of column names.")
    yield from titles_remark(source.name, above)
    yield from under_header(source, source.name, header, rows, mapping)


def _without_header(head: str) -> tuple[str, bool, list[str]] | None:
    """The delimiter, whether a space follows it, and the header that the rows imply."""
    for delimiter in _DELIMITERS:
        with suppress(csv.Error):
            lines = io.StringIO(head, newline="")
            rows = list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), HEADER_WITHIN))
            if header := implied_header(rows):
                after_id = re.search(rf"\d[{delimiter}]( ?)\d", head)
                return delimiter, bool(after_id and after_id[1]), header
    return None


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
                if cells:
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

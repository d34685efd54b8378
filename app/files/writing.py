"""Flat rows as JSON Lines or CSV that `read_records` reads back exactly."""

import codecs
import csv
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from types import SimpleNamespace
from typing import Literal, TypeAlias

import orjson

from chaffwall.domain import FileRecord
from chaffwall.files.cells import protect

ExportFormat: TypeAlias = Literal["jsonl", "csv"]
Rows: TypeAlias = Iterable[Mapping[str, object]]

# A program that overlooks the byte-order mark garbles the first name, so it is the one least wanted.
_FIRST = ("version", "id")
_VERDICT = ("verdict", "score", "reasons", "model")
COLUMNS = (*_FIRST, *(name for name in FileRecord.model_fields if name not in _FIRST), *_VERDICT)
_CHUNK = 2**16


def chunks(rows: Rows, format_: ExportFormat) -> Iterator[bytes]:
    chunk = bytearray()
    for line in _csv_lines(rows) if format_ == "csv" else map(_json_line, rows):
        chunk += line
        if len(chunk) >= _CHUNK:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def _json_line(row: Mapping[str, object]) -> bytes:
    line = orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)
    # Only LF ends a line of JSON, but many tools also split at these.
    for separator in "" if line.isascii() else "\x85\u2028\u2029":
        line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line


def _csv_lines(rows: Rows) -> Iterator[bytes]:
    line_of = csv.writer(SimpleNamespace(write=str.encode)).writerow  # it returns what `write` does
    yield codecs.BOM_UTF8 + line_of(COLUMNS)  # without the mark, Excel takes UTF-8 for Windows-1252
    yield from (line_of([_cell(row.get(column)) for column in COLUMNS]) for row in rows)


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, float) and value >= 0:
        return repr(value)
    return protect(value if isinstance(value, str) else orjson.dumps(value).decode())

"""Flat rows as JSON Lines or CSV that `read_records` reads back exactly."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Literal, TypeAlias

import orjson

from chaffwall.domain import FileRecord
from chaffwall.files.cells import protect

ExportFormat: TypeAlias = Literal["jsonl", "csv"]
Rows: TypeAlias = Iterable[Mapping[str, object]]

# A program that overlooks the byte-order mark garbles the first name, so it is the one least wanted.
_FIRST = ("version", "id")
COLUMNS = (
    *_FIRST,
    *(name for name in FileRecord.model_fields if name not in _FIRST),
    "verdict",
    "score",
    "reasons",
    "model",
)
_CHUNK = 2**16


def jsonl_chunks(rows: Rows) -> Iterator[bytes]:
    chunk = bytearray()
    for row in rows:
        # Only LF ends a line of JSON, but many tools also split at these.
        line = orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)
        if not line.isascii():
            for separator in "\x85\u2028\u2029":
                line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
        chunk += line
        if len(chunk) >= _CHUNK:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def csv_chunks(rows: Rows) -> Iterator[bytes]:
    chunk = io.StringIO()
    chunk.write("\ufeff")  # without it Excel takes UTF-8 for Windows-1252
    writer = csv.writer(chunk)
    writer.writerow(COLUMNS)
    for row in rows:
        writer.writerow([_cell(row.get(column)) for column in COLUMNS])
        if chunk.tell() >= _CHUNK:
            yield chunk.getvalue().encode()
            chunk.seek(0)
            chunk.truncate()
    yield chunk.getvalue().encode()


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, float) and value >= 0:
        return repr(value)
    return protect(value if isinstance(value, str) else orjson.dumps(value).decode())


WRITERS: dict[ExportFormat, Callable[[Rows], Iterator[bytes]]] = {"jsonl": jsonl_chunks, "csv": csv_chunks}

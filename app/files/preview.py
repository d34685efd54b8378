"""A file's columns with their first values, and the field that each would be read as."""

from itertools import islice
from pathlib import Path
from typing import NamedTuple

from chaffwall.domain import storable
from chaffwall.errors import Refusal
from chaffwall.files.columns import plan_for
from chaffwall.files.options import FileOptions
from chaffwall.files.reading import parser_for
from chaffwall.files.records import flat
from chaffwall.files.remarks import NoText
from chaffwall.files.sources import DAMAGE, Source, Unpacker

_ROWS_READ, _ROWS_SHOWN, _COLUMNS_SHOWN = 2_000, 4, 200
_VALUE_LENGTH, _STATUSES_SHOWN = 120, 12


class Column(NamedTuple):
    name: str
    field: str | None
    first: list[str]
    statuses: list[str]  # its different values, where they are few


def columns_of(path: Path, name: str, options: FileOptions, max_bytes: int) -> list[Column]:
    """Of the first part that has any. What is wrong with a file is for reading it to say."""
    try:
        for source in Unpacker(options.encoding, max_bytes).sources(path, name):
            if rows := _first_rows(source, options.mapping):
                return _columns(rows, options)
    except (Refusal, *DAMAGE):
        pass
    return []


def _first_rows(source: Source, mapping: dict[str, str]) -> list[dict[str, object]]:
    rows = []
    try:
        for row in islice(parser_for(source)(source, mapping), _ROWS_READ):
            rows += [flat(row[1])] if isinstance(row, tuple) else []
    except NoText as refusal:
        if refusal.columns and not mapping.get("content"):  # any column will do to get at the cells
            return _first_rows(source, {"content": refusal.columns[0]})
    except Refusal:
        pass
    return rows


def _columns(rows: list[dict[str, object]], options: FileOptions) -> list[Column]:
    names = [name for name in dict.fromkeys(name for row in rows for name in row) if name][:_COLUMNS_SHOWN]
    plan = plan_for(names, options.mapping)
    fields = {name: field for field, found in plan.columns.items() for name in found if name not in plan.rivals}
    columns = []
    for name in names:
        values = [storable("" if row.get(name) is None else str(row[name]))[:_VALUE_LENGTH] for row in rows]
        different = sorted(set(values) - {""})
        statuses = different if len(different) <= _STATUSES_SHOWN else []
        columns.append(Column(storable(name), fields.get(name), values[:_ROWS_SHOWN], statuses))
    return columns

"""Copies every table from one database to another, of either kind. It knows no table by name."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import JSON, Connection, Table, Text, cast, column, delete, func, select, table

from chaffwall.classifiers.item import Progress
from chaffwall.store.engine.database import EVERY_SITE, Database, driver_of
from chaffwall.store.engine.dialects import BulkInsert
from chaffwall.store.tables import metadata

_ROWS_A_REPORT = 5_000
_SQLITE_COUNTERS = table("sqlite_sequence", column("name"), column("seq"))


def row_counts(connection: Connection) -> dict[str, int]:
    return {
        each.name: connection.scalars(select(func.count()).select_from(each)).one() for each in metadata.sorted_tables
    }


def copy_everything(source: Database, target: Database, progress: Progress) -> dict[str, int]:
    """Replaces all of `target`, in one transaction, with `source` as it is at one moment. Returns the rows by table."""
    with _snapshot(source) as reading, target.write(EVERY_SITE) as writing:
        counts = row_counts(reading)
        for each in reversed(metadata.sorted_tables):
            writing.execute(delete(each))
        done, total = 0, sum(counts.values())
        for each in metadata.sorted_tables:
            BulkInsert(each, each.c.keys()).add(writing, _reporting(_rows(reading, each), progress, done, total))
            done += counts[each.name]
            if each.autoincrement_column is not None:
                _set_counter(writing, each, _counter(reading, each))
        if row_counts(writing) != counts:
            raise RuntimeError("The copy has other row counts than its source.")
    return counts


@contextmanager
def _snapshot(db: Database) -> Iterator[Connection]:
    with db.read() as connection:
        driver_of(connection).execute("BEGIN" if db.file else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            if not db.file:
                driver_of(connection).execute("SET LOCAL enable_seqscan = on")
            yield connection
        finally:
            connection.invalidate()  # ends the transaction, even in the middle of a stream of rows


def _rows(connection: Connection, source: Table) -> Iterator[Sequence[Any]]:
    """Straight from the driver, one at a time, with JSON as the text that it was stored as."""
    columns = (cast(each, Text) if isinstance(each.type, JSON) else each for each in source.c)
    query, cursor = str(select(*columns).compile(connection)), driver_of(connection).cursor()
    yield from cursor.execute(query) if connection.dialect.name == "sqlite" else cursor.stream(query, binary=True)


def _reporting(rows: Iterator[Sequence[Any]], progress: Progress, start: int, total: int) -> Iterator[Sequence[Any]]:
    for done, row in enumerate(rows, start):
        if not done % _ROWS_A_REPORT:
            progress("Copying", done, total)
        yield row


def _counter(connection: Connection, source: Table) -> int:
    """The highest number that the table has ever given, which a deleted row may have had."""
    highest = connection.scalar(select(func.max(source.autoincrement_column)))
    if connection.dialect.name == "sqlite":
        given = select(_SQLITE_COUNTERS.c.seq).where(_SQLITE_COUNTERS.c.name == source.name)
    else:
        given = select(func.pg_sequence_last_value(_sequence(source)))
    return max(highest or 0, connection.scalar(given) or 0)


def _set_counter(connection: Connection, target: Table, value: int) -> None:
    if connection.dialect.name != "sqlite":
        # A sequence ignores a rollback, so it only ever moves on.
        connection.execute(select(func.setval(_sequence(target), max(value, _counter(connection, target), 1))))
    elif target.dialect_options["sqlite"]["autoincrement"]:
        connection.execute(delete(_SQLITE_COUNTERS).where(_SQLITE_COUNTERS.c.name == target.name))
        connection.execute(_SQLITE_COUNTERS.insert().values(name=target.name, seq=value))


def _sequence(of: Table) -> Any:
    assert of.autoincrement_column is not None
    return func.pg_get_serial_sequence(of.name, of.autoincrement_column.name)

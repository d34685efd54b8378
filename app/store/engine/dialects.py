"""The statements that the two databases spell differently, and statements compiled once for the hot path."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

import orjson
from sqlalchemy import (
    BigInteger,
    ClauseElement,
    ColumnElement,
    Connection,
    Dialect,
    Integer,
    Select,
    Table,
    Text,
    TypeDecorator,
    bindparam,
    cast,
    func,
    literal,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement, GenericFunction
from sqlalchemy.sql.selectable import Subquery
from sqlalchemy.types import TypeEngine

from chaffwall.store.engine.database import driver_of

T = TypeVar("T")


class _JsonList(TypeDecorator[Iterable[Any]]):
    """Any number of values in one parameter, so that one statement serves them all."""

    impl, cache_ok = Text, True

    def process_bind_param(self, value: Iterable[Any] | None, dialect: Dialect) -> str:
        return orjson.dumps(list(value or ())).decode()


class json_each(GenericFunction[str]):
    inherit_cache = True


@compiles(json_each, "postgresql")
def _json_array_elements(function: json_each, compiler: SQLCompiler, **options: Any) -> str:
    return f"json_array_elements_text(CAST({compiler.process(function.clauses, **options)} AS json))"


def each(values: str | Collection[Any], type_: type[TypeEngine[Any]]) -> Subquery:
    """These values, or those of the parameter with this name, as a table with the column `value`."""
    listed = bindparam(values, type_=_JsonList) if isinstance(values, str) else literal(values, _JsonList)
    return select(cast(json_each(listed).table_valued("value").c.value, type_).label("value")).subquery()


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among)
def _in(among: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(clause, **options) for clause in among.clauses)
    # Given IN, PostgreSQL may read all of a site's rows and join them to the list; given ANY, it looks each value up.
    return f"{column} = ANY(ARRAY{values})" if compiler.dialect.name == "postgresql" else f"{column} IN {values}"


def among(column: ColumnElement[Any], values: str | Collection[Any] | Select[Any]) -> ColumnElement[bool]:
    """Whether a column's value is in a query's rows, or among the values that `each` takes."""
    if not isinstance(values, Select):
        values = select(each(values, BigInteger if isinstance(column.type, Integer) else Text))
    return _Among(column, values.scalar_subquery())


def unindexed(column: ColumnElement[T]) -> ColumnElement[T]:
    """The same value, spelt so that its index is never chosen over a narrower one. SQLite cannot tell which that is."""
    return func.coalesce(column, column)


class Prepared:
    """A Core statement run straight on the driver, which saves about 60 µs a call. Only lists are converted."""

    def __init__(self, statement: ClauseElement) -> None:
        self._statement = statement
        self._compiled: dict[str, tuple[str, Sequence[str], dict[str, Any], list[str]]] = {}

    def _compile(self, dialect: Dialect) -> tuple[str, Sequence[str], dict[str, Any], list[str]]:
        if dialect.name not in self._compiled:
            positional = type(dialect)(paramstyle="qmark" if dialect.name == "sqlite" else "format")  # type: ignore[call-arg]
            compiled: Any = self._statement_for(dialect).compile(dialect=positional)
            lists = [name for name in compiled.params if isinstance(compiled.binds[name].type, _JsonList)]
            self._compiled[dialect.name] = str(compiled), compiled.positiontup, compiled.params, lists
        return self._compiled[dialect.name]

    def _statement_for(self, dialect: Dialect) -> ClauseElement:
        return self._statement

    def rows(self, connection: Connection, **values: Any) -> list[Any]:
        sql, names, constants, lists = self._compile(connection.dialect)
        values = constants | values | {name: orjson.dumps(list(values[name])).decode() for name in lists}
        cursor = driver_of(connection).execute(sql, [values[name] for name in names])
        return cursor.fetchall() if cursor.description else []

    def many(self, connection: Connection, rows: Iterable[Sequence[object]]) -> None:
        """Run once for each row, whose values stand in the order of the statement's parameters."""
        driver_of(connection).cursor().executemany(self._compile(connection.dialect)[0], rows)


class Upsert(Prepared):
    """Inserts rows of a table's key and these columns, in the table's order.

    Where the key exists, the columns are replaced or, with `adding`, added to.
    """

    def __init__(self, table: Table, *columns: str, adding: bool = False) -> None:
        super().__init__(table)
        self._table, self._columns, self._adding = table, columns, adding

    def _statement_for(self, dialect: Dialect) -> ClauseElement:
        table, key = self._table, self._table.primary_key.columns
        statement = (sqlite.insert(table) if dialect.name == "sqlite" else postgresql.insert(table)).inline()
        statement = statement.values({name: bindparam(name) for name in (*key.keys(), *self._columns)})
        given = {name: statement.excluded[name] for name in self._columns}
        changes = {name: table.c[name] + value for name, value in given.items()} if self._adding else given
        return statement.on_conflict_do_update(index_elements=key, set_=changes)


class BulkInsert:
    """Adds rows by each database's quickest means. Only for use in a transaction that an error rolls back."""

    _ROWS_A_STATEMENT = 16
    _TELLING_ROWS = 1_000
    # With the lock, no site's write waits for another's ANALYZE.
    _IS_NEW = "SELECT pg_try_advisory_xact_lock(oid::bigint) FROM pg_class WHERE oid = %s::regclass AND reltuples < %s"

    def __init__(self, table: Table, columns: Sequence[str]) -> None:
        names = ", ".join(f'"{table.c[column].name}"' for column in columns)
        into, row = f"{table.name} ({names})", f"({', '.join('?' * len(columns))})"
        self._copy = f"COPY {into} FROM STDIN"
        self._table, self._unchecked_rows = table.name, 0
        # OR FAIL spares SQLite the journal with which it would undo half a statement.
        self._one = f"INSERT OR FAIL INTO {into} VALUES {row}"
        self._several = self._one + f", {row}" * (self._ROWS_A_STATEMENT - 1)

    def add(self, connection: Connection, rows: Iterable[Sequence[object]]) -> None:
        cursor = driver_of(connection).cursor()
        if connection.dialect.name == "postgresql":
            with cursor.copy(self._copy) as copy:
                for row in rows:
                    copy.write_row(row)
            self._analyse_if_new(cursor)
            return
        rows = iter(rows)
        while len(some := list(islice(rows, self._ROWS_A_STATEMENT))) == self._ROWS_A_STATEMENT:
            cursor.execute(self._several, list(chain.from_iterable(some)))
        cursor.executemany(self._one, some)

    def _analyse_if_new(self, cursor: Any) -> None:
        """Until a table has statistics, look-ups read it whole. Autovacuum comes only once a minute."""
        self._unchecked_rows += cursor.rowcount
        if self._unchecked_rows >= self._TELLING_ROWS:
            self._unchecked_rows = 0
            if cursor.execute(self._IS_NEW, [self._table, self._TELLING_ROWS]).fetchone() == (True,):
                cursor.execute(f"ANALYZE {self._table}")

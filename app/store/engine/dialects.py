"""The statements that the two databases spell differently, and statements compiled once for the hot path."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any, TypeAlias

from sqlalchemy import (
    BigInteger,
    BindParameter,
    ClauseElement,
    ColumnElement,
    Connection,
    Dialect,
    Integer,
    Select,
    Table,
    Text,
    bindparam,
    cast,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement, GenericFunction
from sqlalchemy.sql.selectable import Subquery
from sqlalchemy.types import TypeEngine

from chaffwall.store.engine.database import driver_of

Upsert: TypeAlias = sqlite.Insert | postgresql.Insert


def upsert(dialect: Dialect, table: Table) -> Upsert:
    """An INSERT that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return sqlite.insert(table) if dialect.name == "sqlite" else postgresql.insert(table)


class json_each(GenericFunction[str]):
    inherit_cache = True


@compiles(json_each, "postgresql")
def _json_array_elements(function: json_each, compiler: SQLCompiler, **options: Any) -> str:
    return f"json_array_elements_text(CAST({compiler.process(function.clauses, **options)} AS json))"


def each(parameter: str, type_: type[TypeEngine[Any]]) -> Subquery:
    """The values of a JSON list, as a table with the column `value`: one statement serves a list of any length."""
    values: BindParameter[str] = bindparam(parameter, type_=Text)
    elements = json_each(values).table_valued("value")
    return select(cast(elements.c.value, type_).label("value")).subquery()


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among)
def _in(among: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(clause, **options) for clause in among.clauses)
    # Given IN, PostgreSQL may read all of a site's rows and join them to the list; given ANY, it looks each value up.
    return f"{column} = ANY(ARRAY{values})" if compiler.dialect.name == "postgresql" else f"{column} IN {values}"


def among(column: ColumnElement[Any], values: str | Select[Any]) -> ColumnElement[bool]:
    """Whether a column's value is in a query's rows, or in the JSON list of the parameter with that name."""
    if isinstance(values, str):
        values = select(each(values, BigInteger if isinstance(column.type, Integer) else Text))
    return _Among(column, values.scalar_subquery())


class Prepared:
    """A Core statement run straight on the driver, which saves about 60 µs a call. Values are not converted."""

    def __init__(self, statement: ClauseElement | Callable[[Dialect], ClauseElement]) -> None:
        self._statement = statement
        self._compiled: dict[str, tuple[str, Sequence[str], dict[str, Any]]] = {}

    def _compile(self, dialect: Dialect) -> tuple[str, Sequence[str], dict[str, Any]]:
        if dialect.name not in self._compiled:
            statement = self._statement if isinstance(self._statement, ClauseElement) else self._statement(dialect)
            positional = type(dialect)(paramstyle="qmark" if dialect.name == "sqlite" else "format")  # type: ignore[call-arg]
            compiled: Any = statement.compile(dialect=positional)
            self._compiled[dialect.name] = str(compiled), compiled.positiontup, compiled.params
        return self._compiled[dialect.name]

    def rows(self, connection: Connection, **values: object) -> list[Any]:
        sql, names, constants = self._compile(connection.dialect)
        cursor = driver_of(connection).execute(sql, [values[n] if n in values else constants[n] for n in names])
        return cursor.fetchall() if cursor.description else []

    def many(self, connection: Connection, rows: Iterable[Sequence[object]]) -> None:
        """Run once for each row, whose values stand in the order of the statement's parameters."""
        driver_of(connection).cursor().executemany(self._compile(connection.dialect)[0], rows)


class BulkInsert:
    """Adds rows by each database's quickest means. Only for use in a transaction that an error rolls back."""

    _ROWS_A_STATEMENT = 16

    def __init__(self, table: Table, columns: Sequence[str]) -> None:
        into, row = f"{table.name} ({', '.join(columns)})", f"({', '.join('?' * len(columns))})"
        self._copy = f"COPY {into} FROM STDIN"
        # OR FAIL spares SQLite the journal with which it would undo half a statement.
        self._one = f"INSERT OR FAIL INTO {into} VALUES {row}"
        self._several = self._one + f", {row}" * (self._ROWS_A_STATEMENT - 1)

    def add(self, connection: Connection, rows: Sequence[Sequence[object]]) -> None:
        cursor = driver_of(connection).cursor()
        if connection.dialect.name == "postgresql":
            with cursor.copy(self._copy) as copy:
                for row in rows:
                    copy.write_row(row)
            return
        step = self._ROWS_A_STATEMENT
        whole = len(rows) - len(rows) % step
        for start in range(0, whole, step):
            cursor.execute(self._several, list(chain.from_iterable(rows[start : start + step])))
        cursor.executemany(self._one, rows[whole:])

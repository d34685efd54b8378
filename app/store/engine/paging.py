"""The one way to page: by a column of rising numbers, where the cursor is the number of the last row shown."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from sqlalchemy import BigInteger, ColumnElement, Connection, Select, literal

T = TypeVar("T")

PAGE_CHARACTERS = 2_000_000
"""A page ends early with the item that takes it past this."""
LARGE_ROWS_A_READ = 64


class Page(NamedTuple, Generic[T]):
    items: list[T]
    cursor: int | None = None  # of the next page, if there is one


def paged(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    number: ColumnElement[int],
    make: Callable[[Sequence[Any]], T],
    *,
    cursor: int | None,
    limit: int,
    rising: bool = False,
) -> Page[T]:
    query = query.add_columns(number.label("row_number")).order_by(number if rising else number.desc())
    if cursor is not None:
        last = literal(cursor, BigInteger)
        query = query.where(number > last if rising else number < last)
    rows = connection.execute(query.limit(limit + 1)).all()
    return Page([make(row[:-1]) for row in rows[:limit]], rows[limit - 1][-1] if len(rows) > limit else None)


def paged_by_size(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    number: ColumnElement[int],
    make: Callable[[Sequence[Any]], T],
    *,
    cursor: int | None,
    limit: int,
    rising: bool = False,
) -> Page[T]:
    """For rows that may be large. They are read a few at a time, and the page may end early."""
    items: list[T] = []
    room, query = PAGE_CHARACTERS, query.add_columns(number.label("own_number"))
    while True:
        step = min(limit - len(items), LARGE_ROWS_A_READ)
        rows, cursor = paged(connection, query, number, tuple, cursor=cursor, limit=step, rising=rising)
        for row in rows:
            items.append(make(row[:-1]))
            if (room := room - characters_in(row)) <= 0 and row is not rows[-1]:
                return Page(items, row[-1])
        if cursor is None or room <= 0 or len(items) == limit:
            return Page(items, cursor)


def characters_in(row: Iterable[object]) -> int:
    return sum([len(str(value)) for value in row if type(value) in (str, dict)])

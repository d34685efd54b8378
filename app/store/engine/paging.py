"""The one way to page: by a column of rising numbers, where the cursor is the number of the last row shown."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from sqlalchemy import BigInteger, ColumnElement, Connection, Select, literal

T = TypeVar("T")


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

"""Reads the counts that `chaffwall.store.submissions.derived` keeps."""

from typing import Any

from sqlalchemy import BigInteger, Connection, cast, func, select

from chaffwall.store.tables import tallies


def totals(
    connection: Connection, /, site_id: int, *by: str, since_day: int | None = None, **values: object
) -> dict[tuple[Any, ...], int]:
    """How many submissions there are for each combination of the named columns of `tallies`."""
    groups = tallies.c[by]
    query = select(*groups, cast(func.sum(tallies.c.total), BigInteger)).filter_by(site_id=site_id, **values)
    if since_day is not None:
        query = query.where(tallies.c.day >= since_day)
    return {tuple(row[:-1]): row[-1] for row in connection.execute(query.group_by(*groups)) if row[-1]}


def total(connection: Connection, /, site_id: int, **values: object) -> int:
    """How many submissions have these values in the columns of `tallies`."""
    query = select(func.sum(tallies.c.total)).filter_by(site_id=site_id, **values)
    return int(connection.scalar(query) or 0)

"""Bounded questions about submissions, for search and the console. None costs more on a larger site."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Text, bindparam, func, or_, select

from chaffwall.store.engine.dialects import Prepared, among, each
from chaffwall.store.row import Submission
from chaffwall.store.submissions.queries import Filter
from chaffwall.store.tables import submissions

COPIES_COUNTED = 1_000

_S = submissions.c
_latest_copies = (
    select(_S.seq, _S.folder, _S.label)
    .where(_S.site_id == bindparam("site"), _S.campaign == bindparam("campaign"))
    .order_by(_S.seq.desc())
    .limit(COPIES_COUNTED)
    .subquery()
)
_COPIES = Prepared(
    select(
        _latest_copies.c.folder, func.count(), func.count(_latest_copies.c.label), func.max(_latest_copies.c.seq)
    ).group_by(_latest_copies.c.folder)
)


class Copies(NamedTuple):
    """A campaign's latest members."""

    undecided: dict[str, int]  # by folder
    through: int  # the row number of the last
    has_more: bool


def copies_of(connection: Connection, site_id: int, campaign: str) -> Copies:
    rows = _COPIES.rows(connection, site=site_id, campaign=campaign)
    undecided = {folder: total - labelled for folder, total, labelled, _ in rows if total > labelled}
    return Copies(
        {folder: undecided[folder] for folder in ("queue", "published", "spam") if folder in undecided},
        max((row[3] for row in rows), default=0),
        sum(row[1] for row in rows) == COPIES_COUNTED,
    )


def between(
    connection: Connection, site_id: int, wanted: Filter, low: int, high: int, *, limit: int, oldest_first: bool = True
) -> list[tuple[int, Submission]]:
    """Rows with their numbers, from `low` to `high` inclusive."""
    query = (
        wanted.select(site_id)
        .add_columns(_S.seq)
        .where(_S.seq.between(low, high))
        .order_by(_S.seq if oldest_first else _S.seq.desc())
    )
    return [(row[-1], Submission._make(row[:-1])) for row in connection.execute(query.limit(limit))]


def matching(connection: Connection, site_id: int, wanted: Filter, seqs: Collection[int]) -> dict[int, Submission]:
    query = wanted.select(site_id).add_columns(_S.seq).where(among(_S.seq, seqs))
    rows = connection.execute(query)
    return {row[-1]: Submission._make(row[:-1]) for row in rows}


def sent_by(
    connection: Connection, site_id: int, low: int, high: int, email: str | None, **equal: str | None
) -> list[int]:
    """The numbers of the rows in that range with this e-mail address, or with any one of the other values."""
    either: list[ColumnElement[bool]] = [_S[name] == value for name, value in equal.items() if value]
    either += [func.lower(func.trim(_S.author_email)) == func.lower(email)] if email else []
    return sorted(
        connection.scalars(select(_S.seq).where(_S.site_id == site_id, _S.seq.between(low, high), or_(*either)))
    )


def texts_through(connection: Connection, site_id: int, last: int, limit: int) -> Sequence[Any]:
    """What a file's rows are compared with, newest first."""
    columns = _S[
        "seq", "id", "content", "external_id", "target_id", "author_name", "created_at", "received_at", "import_id"
    ]
    return connection.execute(
        select(*columns).where(_S.site_id == site_id, _S.seq <= last).order_by(_S.seq.desc()).limit(limit)
    ).all()


def number_of(connection: Connection, site_id: int, submission_id: str) -> int | None:
    number: int | None = connection.scalar(select(_S.seq).where(_S.site_id == site_id, _S.id == submission_id))
    return number


def few_numbers(connection: Connection, site_id: int, wanted: Filter, most: int) -> list[int] | None:
    """The numbers of all the rows that could pass the filter, if one of its indexes shows that they are few."""
    for name in ("campaign", "account", "target_id", "folder", "verdict"):
        if (value := getattr(wanted, name)) is not None:
            query = replace(Filter(), **{name: value}).select(site_id).with_only_columns(_S.seq)
            seqs = connection.scalars(query.order_by(_S.seq).limit(most + 1)).all()
            return list(seqs) if len(seqs) <= most else None
    return None


def published_before(connection: Connection, site_id: int, accounts: Collection[str], submission_id: str) -> set[str]:
    """The accounts that had a text published, in no campaign, before that submission arrived."""
    names, other = each(accounts, Text), submissions.alias()
    start = select(other.c.seq).where(other.c.site_id == site_id, other.c.id == submission_id).scalar_subquery()
    theirs = select(_S.folder, _S.campaign).where(_S.site_id == site_id, _S.account == names.c.value, _S.seq < start)
    published = func.coalesce(_S.campaign, _S.folder) == "published"  # spelt so that only the account's index serves
    return set(connection.scalars(select(names.c.value).where(theirs.where(published).exists())))

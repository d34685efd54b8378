"""What Akismet's protocol keeps: each key's counts, where it has been used from, and look-ups of earlier checks."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, get_args

from sqlalchemy import Connection, or_, select

from chaffwall.store.engine.dialects import Upsert, among, unindexed
from chaffwall.store.tables import Counted, Measure, callers, keys, submissions, usage

MEASURES: tuple[Measure, ...] = get_args(Measure)
_ADD_USAGE, _NOTE_CALLER = Upsert(usage, "total", adding=True), Upsert(callers, "site_id")
_MOST_TEXTS = 20_000


class Posting(NamedTuple):
    """Who posted a submission, and where."""

    id: str
    target_id: str | None
    author_id: str | None
    author_email: str | None
    author_name: str | None
    ip: str | None


def add_usage(connection: Connection, totals: Mapping[Counted, int]) -> None:
    _ADD_USAGE.many(connection, [(*counted, total) for counted, total in totals.items()])


def usage_of(connection: Connection, site_id: int, actor: str, days: range) -> dict[Counted, int]:
    query = select(usage).where(usage.c.site_id == site_id, usage.c.actor == actor)
    rows = connection.execute(query.where(usage.c.day >= days.start, usage.c.day < days.stop))
    return {Counted(*row[:-1]): row[-1] for row in rows}


def note_caller(connection: Connection, site_id: int, mark: str) -> None:
    _NOTE_CALLER.many(connection, [(mark, site_id)])


def is_known_or_new(connection: Connection, mark: str, key_digest: str, issued_since: float) -> bool:
    known = select(callers.c.mark).where(callers.c.mark == mark).exists()
    new = select(keys.c.id).where(keys.c.digest == key_digest, keys.c.created_at >= issued_since).exists()
    return bool(connection.scalar(select(or_(known, new))))


def latest_postings(connection: Connection, site_id: int, limit: int, **indexed: str) -> list[Posting]:
    """The site's newest, or those of one `account` or `target_id`."""
    query = select(*submissions.c[Posting._fields]).filter_by(site_id=site_id, **indexed)
    return [Posting(*row) for row in connection.execute(query.order_by(submissions.c.seq.desc()).limit(limit))]


def texts_by_id_prefix(
    connection: Connection, site_id: int, pages: Collection[str], prefixes: Collection[str], *, through: int
) -> list[tuple[str, str | None, str | None]]:
    """The page, author and text of the latest submissions on these pages whose `external_id` begins so.

    It reads every row of these pages, up to the number `through`.
    """
    row, seq = submissions.c, unindexed(submissions.c.seq)
    query = select(row.target_id, row.author_name, row.content).where(row.site_id == site_id, seq <= through)
    query = query.where(among(row.target_id, pages), or_(*map(row.external_id.startswith, prefixes)))
    return [tuple(found) for found in connection.execute(query.order_by(seq.desc()).limit(_MOST_TEXTS))]

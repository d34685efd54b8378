"""Reads and writes submissions. Every write goes through here, so that what is derived from them stays true."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

from sqlalchemy import Connection, Select, bindparam, delete, func, select, update

from chaffwall.classifiers.item import Kind
from chaffwall.domain import Label, Verdict
from chaffwall.store import labels
from chaffwall.store.engine.database import Database
from chaffwall.store.engine.dialects import BulkInsert, Prepared, among, unindexed
from chaffwall.store.engine.paging import Page, paged_by_size
from chaffwall.store.row import Folder, Submission
from chaffwall.store.submissions import derived, search
from chaffwall.store.submissions.changes import forget_changes
from chaffwall.store.tables import submissions

COLUMNS = submissions.c[Submission._fields]
_OF_SITE = submissions.c.site_id == bindparam("site")
_INSERT = BulkInsert(submissions, Submission._fields)
_LISTED = among(submissions.c.id, "ids")
_BY_ID = Prepared(select(*COLUMNS).where(_OF_SITE, _LISTED))
_FOUND_CAMPAIGNS = Prepared(
    update(submissions).where(_OF_SITE, _LISTED, submissions.c.campaign.is_(None)).values(campaign=submissions.c.id)
)
_CHANGEABLE = (
    *("fingerprint", "linked", "verdict", "score", "label", "label_number", "removed", "superseded", "folder"),
    *("signature", "bands", "signals", "reasons", "look"),
)
_UPDATE = Prepared(
    update(submissions)
    .where(_OF_SITE, submissions.c.id == bindparam("submission"))
    .values({name: bindparam(name) for name in _CHANGEABLE})
)


@dataclass(frozen=True)
class Filter:
    verdict: Verdict | None = None
    label: Label | Literal["none", "any"] | None = None
    folder: Folder | None = None
    kind: Kind | None = None
    target_id: str | None = None
    account: str | None = None
    campaign: str | None = None
    external_id: str | None = None
    superseded: bool | None = None
    since: float | None = None
    until: float | None = None
    judged: Verdict | None = None
    import_id: str | None = None
    received_before: float | None = None
    dated_before: float | None = None  # made, or else received
    with_purged: bool = False

    def select(self, site_id: int) -> Select[*tuple[Any, ...]]:
        query = select(*COLUMNS).where(submissions.c.site_id == site_id)
        if not (self.with_purged or self.folder):
            query = query.where(submissions.c.folder != "purged")
        for name, value in ((field.name, getattr(self, field.name)) for field in fields(self)):
            if value is None or name == "with_purged":
                continue
            if name == "label" and value in ("none", "any"):
                query = query.where(
                    submissions.c.label.is_(None) if value == "none" else submissions.c.label_number > 0
                )
            elif name == "received_before":
                query = query.where(submissions.c.received_at < value)
            elif name == "dated_before":
                query = query.where(func.coalesce(submissions.c.created_at, submissions.c.received_at) < value)
            elif name in ("since", "until"):
                made = submissions.c.created_at
                query = query.where(made >= value if name == "since" else made < value)
            elif name in ("verdict", "label", "folder") and (self.account or self.target_id or self.campaign):
                query = query.where(unindexed(submissions.c[name]) == value)
            else:
                query = query.where(submissions.c[name] == value)
        return query


def add(connection: Connection, rows: Sequence[Submission]) -> None:
    _INSERT.add(connection, rows)
    derived.adjust(connection, gone=(), come=rows)


def found_campaigns(connection: Connection, site_id: int, ids: Collection[str]) -> None:
    """A campaign is named after its first member, which joins it when a copy arrives."""
    _FOUND_CAMPAIGNS.rows(connection, site=site_id, ids=ids)


def change(connection: Connection, changes: Sequence[tuple[Submission, Submission]]) -> None:
    """Store each (before, after), where `before` was read in this transaction and `after` is its `changed` copy."""
    if not changes:
        return
    befores, afters = zip(*changes, strict=True)
    _UPDATE.many(connection, [(*(getattr(row, name) for name in _CHANGEABLE), row.site_id, row.id) for row in afters])
    derived.adjust(connection, gone=befores, come=afters)


def erase(connection: Connection, site_id: int, rows: Sequence[Submission]) -> None:
    """Delete for good, labels included."""
    ids = [row.id for row in rows]
    labels.erase(connection, site_id, ("submission", "removal"), ids)
    search.forget(connection, site_id, ids)
    forget_changes(connection, site_id, ids)
    connection.execute(delete(submissions).where(_OF_SITE, _LISTED), {"site": site_id, "ids": ids})
    derived.adjust(connection, gone=rows, come=())


def by_id(connection: Connection, site_id: int, ids: Collection[str]) -> dict[str, Submission]:
    rows = _BY_ID.rows(connection, site=site_id, ids=ids) if ids else ()
    return {row[0]: Submission._make(row) for row in rows}


def imported_by(connection: Connection, site_id: int, decision_id: str) -> list[str]:
    query = Filter(import_id=decision_id).select(site_id).with_only_columns(submissions.c.id)
    return list(connection.scalars(query.order_by(submissions.c.seq)))


def earlier_versions(connection: Connection, row: Submission) -> list[Submission]:
    same = (submissions.c.site_id == row.site_id, submissions.c.identity == row.identity)
    query = select(*COLUMNS).where(*same, submissions.c.version < row.version, submissions.c.superseded)
    return [Submission._make(found) for found in connection.execute(query)]


def page(
    connection: Connection, site_id: int, wanted: Filter, *, cursor: int | None, limit: int, oldest_first: bool = False
) -> Page[Submission]:
    query, seq = wanted.select(site_id), submissions.c.seq
    return paged_by_size(connection, query, seq, Submission._make, cursor=cursor, limit=limit, rising=oldest_first)


def stream(db: Database, site_id: int, wanted: Filter, *, oldest_first: bool = True) -> Iterator[Submission]:
    """Every match, holding no connection between pages."""
    cursor: int | None = None
    while True:
        rows, cursor = db.ask(page, site_id, wanted, cursor=cursor, limit=250, oldest_first=oldest_first)
        yield from rows
        if cursor is None:
            return

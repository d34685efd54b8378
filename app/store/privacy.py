"""Finds what is stored of one author, erases it, and blanks old addresses."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, delete, func, select, update

from chaffwall.store import decisions, labels
from chaffwall.store.engine.dialects import Upsert, among
from chaffwall.store.graph import activity, suspects
from chaffwall.store.row import Submission
from chaffwall.store.submissions import erase
from chaffwall.store.tables import (
    accounts,
    blanking_marks,
    deliveries,
    reopened_reviews,
    replaced_profiles,
    ring_reviews,
    submissions,
    suspect_reviews,
    ties,
)

_S = submissions.c
_SET_MARK = Upsert(blanking_marks, "through")


def ids_of_author(connection: Connection, site_id: int, accounts: Collection[str], address: str | None) -> list[str]:
    """In order of arrival. A guest who signs in and edits a comment wrote its earlier versions too."""
    query = select(_S.seq, _S.id, _S.identity, _S.version).where(_S.site_id == site_id)
    rows = [row for account in accounts for row in connection.execute(query.where(_S.account == account))]
    if address:  # signed-in authors have it too, until it is blanked
        unblanked = query.where(_S.seq > _mark(connection, site_id), _S.author_id.is_not(None))
        # SQLite's lower() knows only ASCII, so the database narrows the rows down and Python compares them.
        near = unblanked.add_columns(_S.author_email).where(func.length(_S.author_email) >= len(address))
        if address.isascii():
            near = near.where(func.lower(_S.author_email).contains(address, autoescape=True))
        rows += [row for row in connection.execute(near) if row.author_email.strip().lower() == address]
    last_versions = dict(sorted((row.identity, row.version) for row in rows if row.version > 1))
    replaced = connection.execute(query.where(among(_S.identity, last_versions), _S.superseded))
    rows += [row for row in replaced if row.version < last_versions[row.identity]]
    return [id_ for _, id_ in sorted({(row.seq, row.id) for row in rows})]


def erase_submissions(connection: Connection, site_id: int, rows: Sequence[Submission]) -> None:
    """With their labels, their mentions, and the notes that concern one of them alone."""
    ids = [row.id for row in rows]
    decisions.blank_notes(connection, site_id, ids, kind="submission")
    erase(connection, site_id, rows)
    erase_mentions(connection, site_id, ids)


def erase_mentions(connection: Connection, site_id: int, ids: Collection[str]) -> None:
    """What scans and webhooks recorded of these submissions."""
    for table in (ring_reviews, suspect_reviews, reopened_reviews, deliveries):
        listed = among(table.c.submission_id, ids)
        connection.execute(delete(table).where(table.c.site_id == site_id, listed))


def erase_account(connection: Connection, site_id: int, account: str) -> None:
    decisions.blank_notes(connection, site_id, [account])
    labels.erase(connection, site_id, ["account"], [account])
    activity.erase_account(connection, site_id, account)
    suspects.drop_resting_on(connection, site_id, [account])
    for table in (accounts, replaced_profiles, ties):
        connection.execute(delete(table).where(table.c.site_id == site_id, table.c.account == account))


def next_to_blank(connection: Connection, site_id: int, *, before: float, most: int) -> int | None:
    """The number of the last row that is old enough, among the next that still have their addresses."""
    waiting = select(_S.seq, _S.received_at).where(_S.site_id == site_id, _S.seq > _mark(connection, site_id))
    rows = waiting.order_by(_S.seq).limit(most).subquery()
    last: int | None = connection.scalar(select(func.max(rows.c.seq)).where(rows.c.received_at < before))
    return last


def blank(connection: Connection, site_id: int, through: int) -> None:
    """The digest stays as it is, so the original record, sent again, is still a retry."""
    after = _mark(connection, site_id)
    if through <= after:
        return
    has_address = _S.ip.is_not(None) | _S.author_email.is_not(None)
    due = update(submissions).where(_S.site_id == site_id, _S.seq > after, _S.seq <= through, has_address)
    connection.execute(due.values(ip=None, author_email=None))
    _SET_MARK.many(connection, [(site_id, through)])


def _mark(connection: Connection, site_id: int) -> int:
    return connection.scalar(select(blanking_marks.c.through).where(blanking_marks.c.site_id == site_id)) or 0

"""Decisions made on what a page showed. Whatever has changed since then is left alone and reported."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

from sqlalchemy import Connection

from chaffwall.services.moderating import labels
from chaffwall.services.moderating.submissions import record_changes
from chaffwall.store import audit, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.row import Submission
from chaffwall.store.submissions import Filter, browsing

Action: TypeAlias = Literal["spam", "ham", "remove", "restore"]
_COPIES_A_DECISION = 5_000  # it holds the site's write lock; the campaign's other copies stay in the queue


class Decided(NamedTuple):
    decision: str | None  # for `labels.undo_decision`
    changed: list[str]
    overtaken: list[Submission]  # another moderator, or an edit, came first


def state_of(row: Submission) -> str:
    return f"{row.label or ''}-{row.removed:d}-{row.superseded:d}"


def decide(
    db: Database, site: Site, action: Action, seen: Mapping[str, str], campaigns: Mapping[str, int], actor: str
) -> Decided:
    """`seen` holds each submission's `state_of` as it was shown.

    For a label, those also in `campaigns` stand for all their undecided copies, through the row number given.
    """
    with db.write(site.id) as connection:
        rows, overtaken = {}, []
        for row in submissions.by_id(connection, site.id, seen).values():
            wished = _after(row, action)
            if state_of(row) != seen[row.id] and wished != row:
                overtaken.append(row)
            elif wished != row or (action in ("spam", "ham") and state_of(row) == seen[row.id]):
                rows[row.id] = row
            if action in ("spam", "ham") and row.id in campaigns and row.campaign and row not in overtaken:
                rows |= _undecided_copies(connection, site, row.campaign, campaigns[row.id])
        if action in ("spam", "ham"):
            decision = labels.give_within(connection, site, "submission", dict.fromkeys(rows, action), actor)
            return Decided(decision.id if decision.labelled else None, list(rows), overtaken)
        if rows:
            record_changes(connection, site, [(row, _after(row, action)) for row in rows.values()], cause="moderator")
            audit.note(connection, site.id, actor, f"submission.{action}", ids=list(rows))
    return Decided(None, list(rows), overtaken)


def _after(row: Submission, action: Action) -> Submission:
    return row.changed(label=action) if action in ("spam", "ham") else row.changed(removed=action == "remove")


def _undecided_copies(connection: Connection, site: Site, campaign: str, through: int) -> dict[str, Submission]:
    wanted = Filter(campaign=campaign, label="none", superseded=False)
    copies = browsing.between(connection, site.id, wanted, 0, through, limit=_COPIES_A_DECISION, oldest_first=False)
    return {row.id: row for _, row in copies if not row.removed}

"""Decisions made on what a page showed. Whatever has changed since then is left alone and reported."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import Field
from sqlalchemy import Connection

from chaffwall.domain import Id, Input
from chaffwall.services.decisions import campaigns, groups, making
from chaffwall.services.decisions.making import Decided
from chaffwall.services.decisions.standing import Mark
from chaffwall.services.moderating import labels
from chaffwall.store import submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.decisions import new_decision
from chaffwall.store.engine.database import Database
from chaffwall.store.row import Submission
from chaffwall.store.tables import Action


class Seen(Input):
    """An entry as a page showed it."""

    id: Id
    state: Id
    through: int | None = Field(None, ge=0, lt=2**62)  # if it stands for its campaign: the last copy's row number
    since: int = Field(0, ge=0, lt=2**62)  # and the number of the site's last label


class Answered(NamedTuple):
    decided: Decided
    done: list[str]  # the entries that it covered
    overtaken: list[Submission]  # another moderator, or an edit, came first
    left_out: dict[str, str]  # copies that differ from their campaigns


def state_of(row: Submission) -> str:
    return f"{row.label or ''}-{row.removed:d}-{row.superseded:d}"


def decide(
    db: Database, site: Site, action: Action, entries: Sequence[Seen], actor: str, note: str | None = None
) -> Answered:
    decision = new_decision(site.id, labels.kind_for(len(entries)), action, actor, note=note)
    shown = db.ask(submissions.by_id, site.id, [entry.id for entry in entries if entry.through is not None])
    copies: dict[str, groups.Parted] = {}
    for entry in entries:
        if entry.id in shown and (campaign := shown[entry.id].campaign) and action in ("spam", "ham", "remove"):
            as_group = decision._replace(kind="campaign", group_id=campaign)
            groups.finish_earlier(db, site, as_group)
            members = list(campaigns.members(db, site, campaign, entry.through))
            copies[entry.id] = db.ask(groups.part, as_group, members, [entry.id])
            decision = as_group if len(entries) == 1 else decision
    answer = Answered(Decided(), [], [], {})

    def choose(connection: Connection) -> list[Mark]:
        rows, marks = submissions.by_id(connection, site.id, [entry.id for entry in entries]), []
        for entry in (entry for entry in entries if entry.id in rows):
            row, parted = rows[entry.id], copies.get(entry.id)
            is_contested = parted and groups.overrules_unseen(connection, decision, parted.covered, entry.since)
            if row.superseded or is_contested or (state_of(row) != entry.state and not _agrees(row, action)):
                answer.overtaken.append(row)
                continue
            answer.done.append(row.id)
            answer.left_out.update(parted.left_out if parted else {})
            marks += groups.marks_for(action, parted.covered) if parted else labels.marks_on(connection, action, [row])
        return list(dict.fromkeys(marks))

    decided = making.decide(db, site, decision, choose)
    if decided.id is None and answer.done and decision.group_id:
        decided = groups.repeated(db, site, decision)
    return answer._replace(decided=decided)


def _agrees(row: Submission, action: Action) -> bool:
    if action in ("remove", "restore"):
        return bool(row.removed) == (action == "remove")
    return row.label == ("spam" if action == "spam" else "ham") and not row.removed

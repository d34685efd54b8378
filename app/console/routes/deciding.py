"""Deciding entries and campaigns, the history of decisions, and undoing any of them."""

import time
from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Response
from pydantic import Field

from chaffwall.console.desks import Cursor, Desk, Moderator, Note, Since
from chaffwall.console.pages import templates
from chaffwall.console.routes.queue import View, listing
from chaffwall.domain import MAX_BATCH, SAID, Id, Input, Line
from chaffwall.services.decisions import campaigns, history, making
from chaffwall.services.moderating import queue, shown, submissions
from chaffwall.services.wording import count
from chaffwall.store.labels import last_number
from chaffwall.store.row import Submission
from chaffwall.store.submissions import browsing
from chaffwall.store.tables import DecisionKind

router = APIRouter()

_DECISIONS_SHOWN = 50
_APART_SHOWN = 50


class DecisionIn(Input):
    action: Literal["spam", "ham", "trust", "remove", "restore"]
    entries: list[shown.Seen] = Field(max_length=MAX_BATCH)
    note: Line | None = None


class UndoIn(Input):
    decision: Id | None = None  # by default, this moderator's latest
    entries: list[shown.Seen] = Field([], max_length=MAX_BATCH)


@router.post("/decide")
def decide(desk: Moderator, body: DecisionIn) -> dict[str, Any]:
    answer = shown.decide(desk.db, desk.site, body.action, body.entries, desk.actor, body.note)
    present = _present(desk, [entry.id for entry in body.entries])
    for entry in _described(desk, answer.overtaken):
        present["now"][entry.row.id]["overtaken"] = _what_happened(entry)
        if entry.row.superseded:
            [live] = _described(desk, [submissions.live(desk.db, desk.site, entry.row.id)], queue.EXCERPT)
            drawn = templates.get_template("parts/entries.html").render(desk=desk, entries=[live], cursor=None)
            present["now"][entry.row.id]["live"] = drawn
    report = history.report(body.action, answer.decided, answer.left_out, entries=len(answer.done))
    return present | {
        "decision": answer.decided.id,
        "done": answer.done,
        "message": report if answer.done else "",
        "offer": _offer(desk, answer.done) if body.action == "spam" else None,
    }


@router.post("/undo")
def undo(desk: Moderator, body: UndoIn) -> dict[str, Any]:
    wanted = body.decision or desk.db.ask(history.latest_own, desk.site, desk.actor, time.time())
    if wanted is None:
        return {"decision": None, "message": "You have no recent decision to undo. History lists the older ones."}
    before = desk.db.ask(history.one, desk.site, wanted)
    message = history.undo_report(making.undo_as(desk.db, desk.caller, wanted), before)
    return _present(desk, [entry.id for entry in body.entries]) | {"decision": wanted, "message": message}


@router.get("/history")
def show_history(
    desk: Moderator, kind: DecisionKind | Literal[""] = "", mine: bool = False, cursor: Cursor = None
) -> Response:
    wanted = {"kind": kind or None, "actor": desk.actor if mine else None}
    found, after = desk.db.ask(history.page, desk.site, cursor=cursor, limit=_DECISIONS_SHOWN, **wanted)
    examples = desk.db.ask(history.examples, desk.site, found)
    return desk.page("history.html", examples=examples, decisions=found, cursor=after, kind=kind, mine=mine)


@router.get("/history/{id}")
def show_decision(desk: Moderator, id: Id, cursor: Cursor = None) -> Response:
    told = desk.db.ask(history.one, desk.site, id)
    events, after = desk.db.ask(history.entries, desk.site, id, cursor=cursor, limit=queue.PAGE)
    rows = queue.rows_of(desk.db, desk.site, [event.subject_id for event in events if event.subject != "account"])
    accounts = [event.subject_id for event in events if event.subject == "account"]
    entries = _described(desk, sorted(rows), queue.EXCERPT)
    return desk.page("decision.html", told=told, entries=entries, accounts=accounts, cursor=after)


@router.get("/campaigns/{id}")
def show_campaign(desk: Moderator, id: Id) -> Response:
    since, copies = desk.db.ask(last_number, desk.site.id), desk.db.ask(browsing.copies_of, desk.site.id, id)
    members = list(campaigns.members(desk.db, desk.site, id, copies.through))
    differences = {member.id: member.differs for member in members if member.differs}
    apart = queue.rows_of(desk.db, desk.site, list(differences)[:_APART_SHOWN])
    values = listing(desk, View(folder="all", campaign=id))
    values["entries"] = [entry for entry in values["entries"] if entry.row.id not in differences]
    return desk.page(
        "campaign.html",
        id=id,
        copies=[member for member in members if not member.differs],
        differences=differences,
        apart=_described(desk, sorted(apart), queue.EXCERPT),
        decisions=desk.db.ask(history.on_group, desk.site, "campaign", id),
        since=since,
        through=copies.through,
        **values,
    )


@router.post("/campaigns/{id}")
def decide_campaign(
    desk: Moderator,
    id: Id,
    label: Annotated[Literal["spam", "ham", "remove"], Form()],
    since: Since,
    through: Since,
    note: Note = "",
) -> Response:
    decided = campaigns.decide(desk.db, desk.site, id, label, desk.actor, note=note, through=through, since=since)
    return show_campaign(desk.saying(history.report(label, *decided)), id)


def _described(desk: Desk, rows: Sequence[Submission], excerpt: int = 0) -> list[queue.ShownEntry]:
    return queue.describe(desk.db, desk.site, desk.runtime.states, rows, excerpt=excerpt) if rows else []


def _present(desk: Desk, ids: Collection[str]) -> dict[str, Any]:
    """How these submissions stand now, for the page to show."""
    parts = {name: templates.get_template(f"parts/{name}.html") for name in ("standing", "record")}
    now = {
        entry.row.id: {
            "state": shown.state_of(entry.row),
            "folder": entry.row.folder,
            **{name: part.render(entry=entry) for name, part in parts.items()},
        }
        for entry in _described(desk, queue.rows_of(desk.db, desk.site, ids))
    }
    return {"now": now, "since": desk.db.ask(last_number, desk.site.id), "waiting": queue.waiting(desk.db, desk.site)}


def _offer(desk: Desk, ids: Collection[str]) -> dict[str, str] | None:
    """Copies of what was just marked as spam that still wait, or are published."""
    for campaign in {row.campaign for row in queue.rows_of(desk.db, desk.site, ids) if row.campaign}:
        undecided = desk.db.ask(browsing.copies_of, desk.site.id, campaign).undecided
        if left := undecided.get("queue", 0) + undecided.get("published", 0):
            return {
                "text": f"See {count(left, 'undecided copy', 'undecided copies')}",
                "url": desk.url(f"campaigns/{campaign}"),
            }
    return None


def _what_happened(entry: queue.ShownEntry) -> str:
    if entry.row.superseded:
        return "Its author has edited it, and this is the new text. Decide again."
    if entry.row.removed:
        return "Another moderator has removed it since you loaded it."
    if entry.decider and entry.row.label:
        return (
            f"{entry.decider} has marked it as {SAID[entry.row.label]} since you loaded it. Decide again to overrule."
        )
    return "Another moderator has changed it since you loaded it. Decide again if you still mean to."

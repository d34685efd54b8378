"""The queue and the other folders, one submission, and deciding."""

from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from chaffwall.classifiers.item import Kind
from chaffwall.console.desks import Cursor, Desk, Moderator
from chaffwall.console.formats import who
from chaffwall.console.pages import is_scripted, templates
from chaffwall.domain import MAX_BATCH, Id, Input, Label, Verdict
from chaffwall.services.access import sites
from chaffwall.services.decisions import making
from chaffwall.services.moderating import labels, queue, search, shown, submissions
from chaffwall.services.moderating.shown import Seen
from chaffwall.store.row import Submission
from chaffwall.store.submissions import Filter

router = APIRouter()


class View(Input):
    """Which submissions a list shows, as its address says."""

    folder: Literal["queue", "spam", "published", "removed", "all"] = "queue"
    q: str = Field("", max_length=search.MAX_QUERY)
    kind: Kind | None = None
    judged: Verdict | None = None
    label: Label | Literal["none"] | None = None
    order: Literal["newest", "oldest"] = "newest"
    target: Id | None = None
    account: Id | None = None
    campaign: Id | None = None
    cursor: Cursor = None

    def query(self, **changes: object) -> dict[str, Any]:
        """For the address of a like list, from its start."""
        return self.model_dump(exclude_defaults=True, exclude={"cursor"}) | changes


class DecisionIn(BaseModel):
    action: Literal["spam", "ham", "trust", "remove", "restore"]
    entries: list[Seen] = Field(max_length=MAX_BATCH)


class UndoIn(Input):
    decision: Id
    entries: list[Seen] = Field(max_length=MAX_BATCH)


def listing(desk: Desk, view: View) -> dict[str, Any]:
    """What `parts/entries.html` needs."""
    folder = None if view.folder == "all" else view.folder
    wanted = Filter(None, view.label, folder, view.kind, view.target, view.account, view.campaign, judged=view.judged)
    entries, cursor = queue.page(
        desk.db, desk.site, desk.runtime.states, wanted, view.q, cursor=view.cursor, oldest_first=view.order == "oldest"
    )
    return {"view": view, "entries": entries, "cursor": cursor}


@router.get("/queue")
def show_queue(desk: Moderator, view: Annotated[View, Query()]) -> Response:
    if is_scripted(desk.request):
        return desk.page("parts/entries.html", **listing(desk, view))
    watch_only = sites.settings_of(desk.db, desk.site).watch_only
    return desk.page(
        "queue.html", waiting=queue.waiting(desk.db, desk.site), watch_only=watch_only, **listing(desk, view)
    )


@router.get("/submissions/{id}")
def show_submission(desk: Moderator, id: Id) -> Response:
    row = submissions.get(desk.db, desk.site, id)
    [entry] = queue.describe(desk.db, desk.site, desk.runtime.states, [row], excerpt=None)
    return desk.page("submission.html", entry=entry, log=labels.log_of(desk.db, desk.site, id))


@router.post("/decide")
def decide(desk: Moderator, body: DecisionIn) -> dict[str, Any]:
    result = shown.decide(desk.db, desk.site, body.action, body.entries, desk.actor)
    return {
        "decision": result.decided.id,
        "changed": result.done,
        "overtaken": {entry.row.id: _what_happened(entry) for entry in _described(desk, result.overtaken)},
        **_present(desk, [entry.id for entry in body.entries]),
    }


@router.post("/undo")
def undo(desk: Moderator, body: UndoIn) -> dict[str, Any]:
    making.undo_as(desk.db, desk.caller, body.decision)
    return _present(desk, [entry.id for entry in body.entries])


def _described(desk: Desk, rows: Sequence[Submission]) -> list[queue.ShownEntry]:
    return queue.describe(desk.db, desk.site, desk.runtime.states, rows, excerpt=0) if rows else []


def _present(desk: Desk, ids: Collection[str]) -> dict[str, Any]:
    """How these submissions stand now, for the page to show."""
    badges = templates.get_template("parts/standing.html")
    now = {
        entry.row.id: {
            "state": shown.state_of(entry.row),
            "folder": entry.row.folder,
            "standing": badges.render(entry=entry),
        }
        for entry in _described(desk, queue.rows_of(desk.db, desk.site, ids))
    }
    return {"now": now, "waiting": queue.waiting(desk.db, desk.site)}


def _what_happened(entry: queue.ShownEntry) -> str:
    if entry.row.superseded:
        return "Its author has edited it since you loaded it. The new version is judged by itself."
    if entry.row.removed:
        return "Another moderator has removed it since you loaded it."
    if entry.decider:
        return f"{who(entry.decider)} has marked it as {entry.row.label} since you loaded it. Decide again to overrule."
    return "Another moderator has taken a decision on it back since you loaded it. Decide again if you still mean to."

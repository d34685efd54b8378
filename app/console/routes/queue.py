"""The queue and the other folders, and one submission."""

import time
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Response
from pydantic import Field

from chaffwall.classifiers.item import Kind
from chaffwall.console.desks import Admin, Cursor, Desk, Moderator, Since
from chaffwall.console.pages import is_scripted
from chaffwall.domain import Id, Input, Label, Verdict
from chaffwall.services.access import sites
from chaffwall.services.decisions import history
from chaffwall.services.moderating import labels, queue, search, submissions
from chaffwall.services.moderating.replies import reply_to_author
from chaffwall.services.operations import purging
from chaffwall.services.wording import count
from chaffwall.store.labels import last_number
from chaffwall.store.submissions import Filter

router = APIRouter()


class View(Input):
    """Which submissions a list shows, as its address says."""

    folder: Literal["queue", "spam", "published", "removed", "all"] = "queue"
    q: str = Field("", max_length=search.MAX_QUERY)
    kind: Kind | None = None
    verdict: Verdict | None = None
    judged: Verdict | None = None
    label: Label | Literal["none"] | None = None
    order: Literal["newest", "oldest"] = "newest"
    target: Id | None = None
    account: Id | None = None
    campaign: Id | None = None
    import_id: Id | None = None
    cursor: Cursor = None

    def query(self, **changes: object) -> dict[str, Any]:
        """For the address of a like list, from its start."""
        return self.model_dump(exclude_defaults=True, exclude={"cursor"}) | {"folder": self.folder} | changes


def listing(desk: Desk, view: View) -> dict[str, Any]:
    """What `parts/entries.html` needs."""
    folder = None if view.folder == "all" else view.folder
    wanted = Filter(
        view.verdict,
        view.label,
        folder,
        view.kind,
        view.target,
        view.account,
        view.campaign,
        judged=view.judged,
        import_id=view.import_id,
    )
    entries, cursor = queue.page(
        desk.db, desk.site, desk.runtime.states, wanted, view.q, cursor=view.cursor, oldest_first=view.order == "oldest"
    )
    return {"view": view, "entries": entries, "cursor": cursor}


@router.get("/queue")
def show_queue(desk: Moderator, view: Annotated[View, Query()]) -> Response:
    if view.q and "folder" not in desk.request.query_params:
        view.folder = "all"
    if is_scripted(desk.request):
        return desk.page("parts/entries.html", **listing(desk, view))
    return _folder_page(desk, view)


def _folder_page(desk: Desk, view: View) -> Response:
    watch_only = sites.settings_of(desk.db, desk.site).watch_only
    waiting = queue.waiting(desk.db, desk.site)
    return desk.page("queue.html", waiting=waiting, watch_only=watch_only, shown_at=time.time(), **listing(desk, view))


@router.post("/queue/purge")
def empty_folder(
    desk: Admin, folder: Annotated[purging.Purgeable, Form()], shown_at: Annotated[float, Form(allow_inf_nan=False)]
) -> Response:
    """What has arrived since the page was shown stays: nobody has had the chance to look at it."""
    purged, job = purging.purge(desk.db, desk.site, folder, None, desk.actor, asked_at=shown_at)
    rest = " The rest follows in the background." if job else ""
    said = f"Deleted {count(purged, 'submission')}.{rest} The filter keeps what it has learned."
    return _folder_page(desk.saying(said), View(folder=folder))


@router.get("/submissions/{id}")
def show_submission(desk: Moderator, id: Id) -> Response:
    since, row = desk.db.ask(last_number, desk.site.id), submissions.get(desk.db, desk.site, id)
    [entry] = queue.describe(desk.db, desk.site, desk.runtime.states, [row], excerpt=None)
    return desk.page(
        "submission.html",
        entry=entry,
        live=submissions.live(desk.db, desk.site, id),
        reply=reply_to_author(row, entry.author),
        decisions=desk.db.ask(history.on_submission, desk.site, row),
        since=since,
    )


@router.post("/submissions/{id}/withdraw")
def withdraw_label(desk: Moderator, id: Id, since: Since) -> Response:
    labels.undo(desk.db, desk.site, "submission", id, desk.actor, since=since)
    return show_submission(desk.saying("The label is withdrawn."), id)

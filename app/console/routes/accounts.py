"""An account's risk, reasons and history. Its name is in the query, since it may hold anything."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from chaffwall.console.desks import Moderator, Note, Since
from chaffwall.console.routes.queue import View, listing
from chaffwall.domain import Id, Label
from chaffwall.services.decisions import history
from chaffwall.services.graph import rings
from chaffwall.services.moderating import accounts, labels
from chaffwall.store.graph.rings import Wanted
from chaffwall.store.labels import last_number

router = APIRouter()

_DONE = {
    "spam": "Marked as fake. What it sends from now on is held.",
    "ham": "Marked as real. What it sends from now on is published, unless it brings a new link.",
    "undo": "The label is withdrawn.",
}


@router.get("/account")
def show_account(desk: Moderator, id: Id) -> Response:
    since = desk.db.ask(last_number, desk.site.id)
    account = accounts.describe(desk.db, desk.site, id, desk.runtime.states)
    its_rings, _ = rings.page(desk.db, desk.site, Wanted(account=id), limit=5)
    return desk.page(
        "account.html",
        account=account,
        rings=its_rings,
        since=since,
        decisions=desk.db.ask(history.on_account, desk.site, id),
        **listing(desk, View(folder="all", account=id)),
    )


@router.post("/account/label")
def label_account(
    desk: Moderator, id: Id, label: Annotated[Label | Literal["undo"], Form()], since: Since, note: Note = ""
) -> Response:
    if label == "undo":
        labels.undo(desk.db, desk.site, "account", id, desk.actor, since=since)
    else:
        labels.give_to_accounts(desk.db, desk.site, {id: label}, desk.actor, note, since=since)
    return show_account(desk.saying(_DONE[label]), id)

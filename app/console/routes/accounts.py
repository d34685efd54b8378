"""An account's risk, reasons and history. Its name is in the query, since it may hold anything."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from chaffwall.console.desks import Field, Moderator
from chaffwall.console.routes.queue import View, listing
from chaffwall.domain import Id, Label
from chaffwall.errors import Conflict
from chaffwall.services.graph import rings
from chaffwall.services.moderating import accounts, labels

router = APIRouter()


@router.get("/account")
def show_account(desk: Moderator, id: Id) -> Response:
    account = accounts.describe(desk.db, desk.site, id, desk.runtime.states)
    its_rings, _ = rings.page(desk.db, desk.site, account=id, limit=5)
    return desk.page(
        "account.html",
        account=account,
        rings=its_rings,
        **listing(desk, View(folder="all", account=id)),
    )


@router.post("/account/label")
def label_account(
    desk: Moderator, id: Id, label: Annotated[Label | Literal["undo"], Form()], seen: Field = ""
) -> Response:
    if (accounts.describe(desk.db, desk.site, id, desk.runtime.states)["label"] or "") != seen:
        raise Conflict("Another moderator has decided on this account since you loaded it. Reload the page.")
    if label == "undo":
        labels.undo(desk.db, desk.site, "account", id, desk.actor)
        return show_account(desk.saying("The label is withdrawn."), id)
    labels.give_to_accounts(desk.db, desk.site, {id: label}, desk.actor)
    return show_account(
        desk.saying("Marked as fake. What it sends from now on is held." if label == "spam" else "Marked as real."), id
    )

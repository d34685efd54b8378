"""An account's risk, reasons and history. Its name is in the query, since it may hold anything."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from chaffwall.console.desks import Desk, Field, Moderator
from chaffwall.console.routes.queue import View, listing
from chaffwall.domain import Id, Label
from chaffwall.errors import Conflict
from chaffwall.services.graph import rings
from chaffwall.services.moderating import accounts, labels

router = APIRouter()


@router.get("/account")
def show_account(desk: Moderator, id: Id) -> Response:
    return _page(desk, id)


@router.post("/account/label")
def label_account(
    desk: Moderator, id: Id, label: Annotated[Label | Literal["undo"], Form()], seen: Field = ""
) -> Response:
    if (accounts.describe(desk.db, desk.site, id, desk.runtime.states)["label"] or "") != seen:
        raise Conflict("Another moderator has decided on this account since you loaded it. Reload the page.")
    if label == "undo":
        labels.undo(desk.db, desk.site, "account", id, desk.actor)
        return _page(desk, id, "The label is withdrawn.")
    labels.give_to_accounts(desk.db, desk.site, {id: label}, desk.actor)
    return _page(
        desk, id, "Marked as fake. What it sends from now on is held." if label == "spam" else "Marked as real."
    )


def _page(desk: Desk, name: str, notice: str | None = None) -> Response:
    account = accounts.describe(desk.db, desk.site, name, desk.runtime.states)
    its_rings, _ = rings.page(desk.db, desk.site, account=name, limit=5)
    return desk.page(
        "account.html",
        account=account,
        rings=its_rings,
        notice=notice,
        **listing(desk, View(folder="all", account=name)),
    )

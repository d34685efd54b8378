"""Who is told that the queue waits."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from chaffwall.console.desks import Admin, Note
from chaffwall.domain import Id
from chaffwall.services.digests import addresses

router = APIRouter(prefix="/settings/digests")


@router.get("")
def show_digests(desk: Admin) -> Response:
    digests = addresses.of_site(desk.db, desk.site)
    return desk.page("settings/digests.html", digests=digests, hours=addresses.DEFAULT_HOURS)


@router.post("")
def add_digest(
    desk: Admin,
    address: Note,
    hours: Annotated[int, Form(ge=1, le=addresses.MAX_HOURS)] = addresses.DEFAULT_HOURS,
    quotes: Annotated[bool, Form()] = False,
) -> Response:
    queue_url = desk.origin + desk.url("queue")
    addresses.add(desk.db, desk.site, address, desk.actor, queue_url=queue_url, hours=hours, quotes=quotes)
    return show_digests(desk.saying("Added. Send a test to see that it arrives."))


@router.post("/{id}/test")
def send_test(desk: Admin, id: Id) -> Response:
    addresses.send_test(desk.db, desk.site, id)
    return show_digests(desk.saying("The test was sent."))


@router.post("/{id}/remove")
def remove_digest(desk: Admin, id: Id) -> Response:
    addresses.remove(desk.db, desk.site, id, desk.actor)
    return show_digests(desk.saying("Removed."))

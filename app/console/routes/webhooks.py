"""A site's webhooks and what was sent to them."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from chaffwall.console.desks import Admin, Cursor, Field, Secret
from chaffwall.domain import Id
from chaffwall.services.webhooks import endpoints

router = APIRouter(prefix="/settings/webhooks")
_DELIVERIES_SHOWN = 25


@router.get("")
def show_webhooks(desk: Admin, cursor: Cursor = None) -> Response:
    deliveries, after = endpoints.deliveries(desk.db, desk.site, cursor=cursor, limit=_DELIVERIES_SHOWN)
    return desk.page(
        "settings/webhooks.html",
        webhooks={webhook.id: webhook for webhook in endpoints.of_site(desk.db, desk.site)},
        deliveries=deliveries,
        cursor=after,
    )


@router.post("")
def add_webhook(
    desk: Admin, url: Secret, events: Annotated[list[str], Form(default_factory=list)], akismet_key: Field = ""
) -> Response:
    webhook = endpoints.add(desk.db, desk.site, url, desk.actor, events=events, akismet_key=akismet_key)
    return show_webhooks(desk.saying("Added.", secret=None if webhook.akismet_key else webhook.secret))


@router.post("/{id}/ping")
def ping(desk: Admin, id: Id) -> Response:
    endpoints.ping(desk.db, desk.site, id)
    return show_webhooks(desk.saying("A test message is on its way."))


@router.post("/{id}/remove")
def remove_webhook(desk: Admin, id: Id) -> Response:
    endpoints.remove(desk.db, desk.site, id, desk.actor)
    return show_webhooks(desk.saying("Removed."))

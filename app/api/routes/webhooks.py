"""Where a site is told of later changes, and what became of each message."""

from typing import Any

from fastapi import APIRouter
from pydantic import Field

from chaffwall.api.callers import ALL_THAT_FIT, Admin, Cursor, Db, Limit
from chaffwall.api.schemas import PageOut, Strict, shape_of
from chaffwall.domain import Id, Line
from chaffwall.services.webhooks import endpoints
from chaffwall.store.tables import Delivery, EventType, Webhook

router = APIRouter(prefix="/v1/admin/webhooks", tags=["Webhooks"])


class WebhookIn(Strict):
    url: Line = Field(examples=["https://blog.example/hooks/chaffwall"])
    events: list[EventType] = Field(list(endpoints.DEFAULT_EVENTS), min_length=1, max_length=10)
    akismet_key: Id | None = Field(None, description="The site's `akismet` key, to send Akismet's callback instead.")


_SHOWN = "id url form events created_at"
WebhookOut: Any = shape_of("WebhookOut", Webhook, _SHOWN)
NewWebhookOut: Any = shape_of(
    "NewWebhookOut", Webhook, f"{_SHOWN} secret", secret="Verifies signatures. Shown this once."
)
DeliveryOut: Any = shape_of(
    "DeliveryOut",
    Delivery,
    "id event submission_id state attempts status error created_at attempted_at due_at",
    id="The `webhook-id` header, the same on every attempt.",
    state="`replaced` means that newer news of the submission was queued instead.",
    status="The last attempt's HTTP status.",
)


@router.post("", status_code=201, response_model=NewWebhookOut)
def add_webhook(body: WebhookIn, caller: Admin, db: Db) -> Any:
    """Messages are signed as Standard Webhooks describes. Redirects are not followed."""
    return endpoints.add(db, caller.site, body.url, caller.actor, events=body.events, akismet_key=body.akismet_key)


@router.get("", response_model=PageOut[WebhookOut])
def list_webhooks(caller: Admin, db: Db, limit: Limit = ALL_THAT_FIT, cursor: Cursor = None) -> Any:
    return PageOut.cut_from(endpoints.of_site(db, caller.site), cursor, limit)


@router.delete("/{id}", status_code=204)
def remove_webhook(id: Id, caller: Admin, db: Db) -> None:
    """Its log and its waiting messages go with it."""
    endpoints.remove(db, caller.site, id, caller.actor)


@router.post("/{id}/ping", status_code=204)
def ping_webhook(id: Id, caller: Admin, db: Db) -> None:
    """Queue a message that changes nothing. The log shows how it went."""
    endpoints.ping(db, caller.site, id)


@router.get("/{id}/deliveries", response_model=PageOut[DeliveryOut])
def list_deliveries(id: Id, caller: Admin, db: Db, limit: Limit = 50, cursor: Cursor = None) -> Any:
    """The last 30 days, newest first."""
    return PageOut.of(*endpoints.deliveries(db, caller.site, id, cursor=cursor, limit=limit))

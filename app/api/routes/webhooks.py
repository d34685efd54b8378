"""Where a site is told of later changes, and what became of each message."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field

from chaffwall.api.callers import Admin, Cursor, Db, Limit
from chaffwall.api.schemas import Listing, PageOut, Strict
from chaffwall.domain import Id, Line
from chaffwall.services.webhooks import endpoints
from chaffwall.store.webhooks import EventType, Form, State

router = APIRouter(prefix="/v1/admin/webhooks", tags=["Webhooks"])


class WebhookIn(Strict):
    url: Line = Field(examples=["https://blog.example/hooks/chaffwall"])
    events: list[EventType] = Field(list(endpoints.DEFAULT_EVENTS), min_length=1, max_length=10)
    akismet_key: Id | None = Field(None, description="The site's `akismet` key, to send Akismet's callback instead.")


class WebhookOut(BaseModel):
    id: str
    url: str
    form: Form
    events: list[EventType]
    created_at: datetime


class NewWebhookOut(WebhookOut):
    secret: str = Field(description="Verifies the signatures. Shown this once.")


class DeliveryOut(BaseModel):
    id: str = Field(description="The `webhook-id` header, the same on every attempt.")
    event: str
    submission_id: str | None
    state: State = Field(description="`replaced` means that newer news of the submission was queued instead.")
    attempts: int
    status: int | None = Field(description="The last attempt's HTTP status.")
    error: str | None
    created_at: datetime
    attempted_at: datetime | None
    due_at: datetime | None


@router.post("", status_code=201)
def add_webhook(body: WebhookIn, caller: Admin, db: Db) -> NewWebhookOut:
    """Messages are signed as Standard Webhooks describes. Redirects are not followed."""
    webhook = endpoints.add(db, caller.site, body.url, caller.actor, events=body.events, akismet_key=body.akismet_key)
    return NewWebhookOut.model_validate(webhook._asdict())


@router.get("")
def list_webhooks(caller: Admin, db: Db) -> Listing[WebhookOut]:
    return Listing(items=[WebhookOut.model_validate(hook._asdict()) for hook in endpoints.of_site(db, caller.site)])


@router.delete("/{id}", status_code=204)
def remove_webhook(id: Id, caller: Admin, db: Db) -> None:
    """Its log and its waiting messages go with it."""
    endpoints.remove(db, caller.site, id, caller.actor)


@router.post("/{id}/ping", status_code=204)
def ping_webhook(id: Id, caller: Admin, db: Db) -> None:
    """Queue a message that changes nothing. The log shows how it went."""
    endpoints.ping(db, caller.site, id)


@router.get("/{id}/deliveries")
def list_deliveries(id: Id, caller: Admin, db: Db, limit: Limit = 50, cursor: Cursor = None) -> PageOut[DeliveryOut]:
    """The last 30 days, newest first."""
    found, after = endpoints.deliveries(db, caller.site, id, cursor=cursor, limit=limit)
    return PageOut[DeliveryOut].of([DeliveryOut.model_validate(delivery._asdict()) for delivery in found], after)

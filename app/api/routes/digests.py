"""Who is told that the queue waits."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import Field

from chaffwall.api.callers import Admin, Db
from chaffwall.api.schemas import Listing, Strict, shape_of
from chaffwall.domain import Id, Line
from chaffwall.services.digests import addresses
from chaffwall.services.webhooks.endpoints import host_of
from chaffwall.store.tables import Digest

router = APIRouter(prefix="/v1/admin/digests", tags=["Digests"])


class DigestIn(Strict):
    address: Line = Field(description="An Apprise URL.")
    hours: int = Field(addresses.DEFAULT_HOURS, ge=1, le=addresses.MAX_HOURS, description="The least time between two.")
    quotes: bool = Field(False, description="Also send the beginnings of the newest texts, with their authors' names.")
    queue_url: Line | None = Field(None, description="The digest's link; by default the console at this address.")


DigestOut: Any = shape_of(
    "DigestOut",
    Digest,
    "id masked queue_url hours quotes sent_at error",
    masked="The address without its secrets.",
    error="Why the last one was not sent.",
)


@router.post("", status_code=201, response_model=DigestOut)
def add_digest(body: DigestIn, request: Request, caller: Admin, db: Db) -> Any:
    """A digest goes out when something new waits, and as a reminder after three days."""
    queue_url = body.queue_url or f"{request.base_url}console/sites/{caller.site.name}/queue"
    host_of(queue_url, "queue_url", example="https://chaffwall.example/console")
    return addresses.add(
        db, caller.site, body.address, caller.actor, queue_url=queue_url, hours=body.hours, quotes=body.quotes
    )


@router.get("", response_model=Listing[DigestOut])
def list_digests(caller: Admin, db: Db) -> Any:
    return Listing(items=addresses.of_site(db, caller.site))


@router.delete("/{id}", status_code=204)
def remove_digest(id: Id, caller: Admin, db: Db) -> None:
    addresses.remove(db, caller.site, id, caller.actor)


@router.post("/{id}/test", status_code=204)
def send_test(id: Id, caller: Admin, db: Db) -> None:
    """Send it now. An error says why it did not go."""
    addresses.send_test(db, caller.site, id)

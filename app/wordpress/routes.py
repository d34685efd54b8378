"""What a `plugin` key can do besides asking for verdicts. None of it reads what anyone wrote."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from chaffwall.api.callers import CurrentRuntime, Db, Plugin
from chaffwall.api.schemas import Strict
from chaffwall.domain import Line, Verdict
from chaffwall.services.webhooks import polling
from chaffwall.wordpress import connecting, history, reports

router = APIRouter(prefix="/v1/plugin", tags=["WordPress plugin"])
_MOST_ITEMS = 200


class ConnectionIn(Strict):
    site_url: Line = Field(examples=["https://blog.example"])
    webhook_secret: str = Field(pattern=r"^whsec_[A-Za-z0-9+/]{43}=$", description="32 random bytes, in Base64.")


class ConnectionOut(BaseModel):
    cursor: str = Field(description="Where the changes from now on begin.")


class ReportsIn(Strict):
    items: list[reports.Report] = Field(max_length=_MOST_ITEMS)


class StandingOut(BaseModel):
    id: str
    verdict: Verdict
    removed: bool


class ReportsOut(BaseModel):
    results: list[StandingOut | None] = Field(description="Null for a comment that is not stored.")


class ChangesOut(BaseModel):
    items: list[dict[str, Any]] = Field(description="Each is like a webhook's `data`.")
    cursor: str
    has_more: bool


class HistoryIn(Strict):
    items: list[history.Past] = Field(max_length=_MOST_ITEMS)


class HistoryOut(BaseModel):
    added: int


@router.put("/connection")
def connect(body: ConnectionIn, caller: Plugin, db: Db) -> ConnectionOut:
    """Register the blog's webhook, and send it a test message. A key serves one blog."""
    connecting.connect(db, caller, body.site_url, body.webhook_secret)
    return ConnectionOut(cursor=str(db.ask(polling.latest, caller.site)))


@router.delete("/connection", status_code=204)
def disconnect(site_url: Line, caller: Plugin, db: Db) -> None:
    """Remove the blog's webhook."""
    connecting.disconnect(db, caller, site_url)


@router.post("/reports")
async def report(body: ReportsIn, caller: Plugin, runtime: CurrentRuntime) -> ReportsOut:
    """Say where comments were moved on the blog."""
    rows = [await reports.follow(runtime, caller, each) for each in body.items]
    return ReportsOut(
        results=[StandingOut(id=row.id, verdict=row.standing, removed=row.removed) if row else None for row in rows]
    )


@router.get("/changes")
def list_changes(caller: Plugin, db: Db, cursor: Annotated[int, Query(ge=0, lt=2**63)] = 0) -> ChangesOut:
    """How each submission that has changed since `cursor` stands now, oldest change first."""
    items, after, has_more = db.ask(polling.since, caller.site, cursor)
    return ChangesOut(items=items, cursor=str(after), has_more=has_more)


@router.post("/history")
async def add_history(body: HistoryIn, caller: Plugin, runtime: CurrentRuntime) -> HistoryOut:
    """Import comments that the blog has already approved, or has in Spam."""
    return HistoryOut(added=await history.add(runtime, caller, body.items))

"""Requests under privacy law. The author is named in the body, which no proxy logs."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from chaffwall.api.callers import Admin, Db
from chaffwall.api.schemas import Strict, SubmissionOut
from chaffwall.domain import Id
from chaffwall.services.operations import privacy

router = APIRouter(prefix="/v1/admin/authors", tags=["Privacy"])


class AuthorIn(Strict):
    author_id: Id | None = Field(None, examples=["u-9"])
    author_email: Id | None = Field(None, examples=["reader@example.org"])


class AuthorOut(BaseModel):
    submissions: list[SubmissionOut]
    accounts: list[dict[str, Any]]
    labels: list[dict[str, Any]]
    list_entries: list[dict[str, Any]]


class ErasedOut(BaseModel):
    submissions: int
    accounts: int
    other_author_ids: list[str] = Field(
        description="Signed-in authors who used this address, and may have more stored."
    )


@router.post("/export", response_model=AuthorOut)
def export_author(body: AuthorIn, caller: Admin, db: Db) -> StreamingResponse:
    """All that this site stores of one author."""
    pieces = privacy.export_author(db, caller.site, privacy.Author(**body.model_dump()), caller.actor)
    return StreamingResponse(pieces, media_type="application/json", headers={"Cache-Control": "no-store"})


@router.post("/erase")
def erase_author(body: AuthorIn, caller: Admin, db: Db) -> ErasedOut:
    """Delete one author's submissions, profile and labels for good."""
    return ErasedOut(**privacy.erase_author(db, caller.site, privacy.Author(**body.model_dump()), caller.actor))

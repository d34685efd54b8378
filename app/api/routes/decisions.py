"""Decisions on many submissions at once, their history, and undoing any of them."""

from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, create_model

from chaffwall.api.callers import STRICT_QUERY, Cursor, Db, Limit, Moderator
from chaffwall.api.schemas import DecisionOut, GroupLabelIn, LabelEventOut, LabelIn, PageOut, WithdrawnOut, shape_of
from chaffwall.domain import MAX_BATCH, Id, Label
from chaffwall.services.decisions import campaigns, history, making
from chaffwall.services.moderating import labels
from chaffwall.store.tables import Decision, DecisionKind

router = APIRouter(prefix="/v1", tags=["Decisions"])


class LabelsIn(LabelIn):
    ids: list[Id] = Field(min_length=1, max_length=MAX_BATCH)


class CampaignOut(BaseModel):
    copies: int
    apart: dict[str, str] = Field(description="The first 1,000 members that differ from the rest, by id, and how.")


HistoryOut: Any = create_model(
    "HistoryOut",
    __base__=shape_of(
        "DecisionFields",
        Decision,
        "id kind action group_id actor at note state covered changed undone_by undone_at",
        group_id="The campaign, ring or other group.",
        changed="How many of the submissions and accounts that it covered stood otherwise before.",
    ),
    text=(str, Field(examples=["Marked 14 submissions of a campaign as spam."])),
)


@router.post("/decisions")
def label_submissions(body: LabelsIn, caller: Moderator, db: Db) -> DecisionOut:
    """Label many submissions in one step."""
    return DecisionOut.of(labels.give(db, caller.site, body.ids, body.label, caller.actor, body.note))


@router.get("/decisions", response_model=PageOut[HistoryOut], dependencies=[STRICT_QUERY])
def list_decisions(
    caller: Moderator,
    db: Db,
    kind: DecisionKind | None = None,
    actor: Annotated[Id | None, Query(description="Such as `user:ada` or `key:ID`.")] = None,
    group_id: Id | None = None,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> Any:
    """Newest first, undone ones too."""
    wanted = {"kind": kind, "actor": actor, "group_id": group_id}
    found, after = db.ask(history.page, caller.site, cursor=cursor, limit=limit, **wanted)
    return PageOut.of(list(map(history.shape, found)), after)


@router.get("/decisions/{id}", response_model=HistoryOut)
def get_decision(id: Id, caller: Moderator, db: Db) -> Any:
    return history.shape(db.ask(history.one, caller.site, id))


@router.get("/decisions/{id}/labels", response_model=PageOut[LabelEventOut])
def list_covered(id: Id, caller: Moderator, db: Db, limit: Limit = 50, cursor: Cursor = None) -> Any:
    """What it said of each submission and account. `GET /v1/submissions?import_id=` lists the rows of an import."""
    return PageOut.of(*db.ask(history.entries, caller.site, id, cursor=cursor, limit=limit))


@router.delete("/decisions/{id}")
def undo_decision(id: Id, caller: Moderator, db: Db) -> WithdrawnOut:
    """Take it back, whenever it was made. Other decisions on the same submissions stay."""
    return WithdrawnOut(withdrawn=making.undo_as(db, caller, id).withdrawn)


@router.get("/campaigns/{id}")
def get_campaign(id: Id, caller: Moderator, db: Db, label: Label = "spam") -> CampaignOut:
    """What this label would cover, and whom it would leave out. `GET /v1/submissions?campaign=` lists the members."""
    covered, left_out = campaigns.preview(db, caller.site, id, label)
    return CampaignOut(copies=len(covered), apart=dict(islice(left_out.items(), MAX_BATCH)))


@router.put("/campaigns/{id}/label")
def label_campaign(id: Id, body: GroupLabelIn, caller: Moderator, db: Db) -> DecisionOut:
    """Label the copies in a campaign, but not the members that differ from them."""
    options: dict[str, Any] = {"note": body.note, "include": body.include}
    return DecisionOut.of(*campaigns.decide(db, caller.site, id, body.label, caller.actor, **options))

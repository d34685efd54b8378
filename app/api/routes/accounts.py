"""Accounts' profiles, labels and risk."""

from typing import Annotated, TypeAlias

from fastapi import APIRouter, Path
from pydantic import BaseModel, Field

from chaffwall.api.callers import CurrentRuntime, Moderator, Submitter
from chaffwall.api.schemas import LabelIn, ReasonOut
from chaffwall.domain import Id, Input, Label, Profile
from chaffwall.services.moderating import accounts, labels
from chaffwall.services.moderating.ties import TiedAccount

router = APIRouter(prefix="/v1/accounts", tags=["Accounts"])

_Name: TypeAlias = Annotated[Id, Path(min_length=1)]


class AccountIn(Input):
    profile: Profile = Field(examples=[{"followers": 12, "following": 4800, "updates": 0, "language": "en"}])


class RiskOut(BaseModel):
    author_id: str
    risk: float = Field(examples=[0.2])
    signals: dict[str, float | None]
    reasons: list[ReasonOut]


class AccountOut(RiskOut):
    profile: Profile | None
    label: Label | None
    ties: list[TiedAccount]


# An id may hold slashes, so the routes that end in /label must come first.
@router.put("/{author_id:path}/label")
def label_account(author_id: _Name, body: LabelIn, caller: Moderator, runtime: CurrentRuntime) -> AccountOut:
    """Mark an account as fake (`spam`) or real (`ham`). This trains the account model."""
    labels.give_to_accounts(runtime.db, caller.site, {author_id: body.label}, caller.actor, body.note)
    return get_account(author_id, caller, runtime)


@router.delete("/{author_id:path}/label")
def undo_account_label(author_id: Id, caller: Moderator, runtime: CurrentRuntime) -> AccountOut:
    labels.undo(runtime.db, caller.site, "account", author_id, caller.actor)
    return get_account(author_id, caller, runtime)


@router.put("/{author_id:path}")
def put_account(author_id: _Name, body: AccountIn, caller: Submitter, runtime: CurrentRuntime) -> RiskOut:
    """Replace an account's profile. Its risk then feeds that author's verdicts."""
    accounts.set_profiles(runtime.db, caller.site, {author_id: body.profile})
    return RiskOut(**accounts.describe(runtime.db, caller.site, author_id, runtime.states))


@router.get("/{author_id:path}")
def get_account(author_id: Id, caller: Moderator, runtime: CurrentRuntime) -> AccountOut:
    return AccountOut(**accounts.describe(runtime.db, caller.site, author_id, runtime.states))

"""Sites, their settings, keys and lists, and the audit trail."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Body
from pydantic import BaseModel, Field

from chaffwall.api.callers import Admin, CurrentRuntime, Cursor, Db, Limit, Owner
from chaffwall.api.schemas import Listing, PageOut, Strict
from chaffwall.domain import Id, Role
from chaffwall.services.access import keys, sites
from chaffwall.services.access.sites import SiteSettings
from chaffwall.services.moderating import lists
from chaffwall.store.lists import Action, EntryKind

router = APIRouter(prefix="/v1/admin", tags=["Administering"])


class SiteName(Strict):
    name: Id = Field(examples=["shop"])


class KeyIn(Strict):
    role: Role = Field(examples=["submit"])
    name: Id = Field("", description="To remember it by.")
    hold: keys.HoldAnswer = Field(
        "auto", description="How an `akismet` key answers a hold. `auto`: pending to WordPress, spam to other clients."
    )


class KeyOut(BaseModel):
    id: str
    role: Role
    name: str
    every_site: bool
    options: dict[str, Any]
    created_at: datetime
    revoked_at: datetime | None


class NewKeyOut(KeyOut):
    key: str = Field(description="Shown this once.")


class EntryIn(Strict):
    action: Action = Field(examples=["block"])
    kind: EntryKind = Field(examples=["domain"])
    value: Id = Field(examples=["casino.example"])


class EntryOut(EntryIn):
    id: str
    created_at: datetime


class AuditOut(BaseModel):
    seq: int
    actor: str
    action: str
    detail: dict[str, Any]
    at: datetime


@router.post("/sites", status_code=201)
def create_site(body: SiteName, caller: Owner, db: Db) -> SiteName:
    """Add a site. Name it in `X-Chaffwall-Site` to issue its first key."""
    return SiteName(name=sites.create(db, body.name, caller.actor).name)


@router.get("/sites")
def list_sites(caller: Owner, db: Db) -> Listing[SiteName]:
    return Listing(items=[SiteName(name=site.name) for site in sites.every(db)])


@router.get("/settings")
def get_settings(caller: Admin, db: Db) -> SiteSettings:
    return sites.settings_of(db, caller.site)


@router.patch("/settings")
def change_settings(
    body: Annotated[SiteSettings, Body(examples=[{"watch_only": True}])], caller: Admin, db: Db
) -> SiteSettings:
    """Change the settings that the body names."""
    return sites.change_settings(db, caller.site, body.model_dump(exclude_unset=True), caller.actor)


@router.post("/keys", status_code=201)
def issue_key(body: KeyIn, caller: Admin, db: Db) -> NewKeyOut:
    options = keys.options_for(body.role, body.hold)
    key, secret = keys.issue(db, caller.site, body.role, caller.actor, name=body.name, options=options)
    return NewKeyOut(**key._asdict(), key=secret)


@router.get("/keys")
def list_keys(caller: Admin, db: Db) -> Listing[KeyOut]:
    return Listing(items=[KeyOut(**key._asdict()) for key in keys.of_site(db, caller.site)])


@router.delete("/keys/{id}", status_code=204)
def revoke_key(id: Id, caller: Admin, runtime: CurrentRuntime) -> None:
    """Every worker refuses the key within a second."""
    keys.revoke(runtime.db, caller, id)
    runtime.key_cache.forget()


@router.post("/lists", status_code=201)
def add_list_entry(body: EntryIn, caller: Admin, db: Db) -> EntryOut:
    """Allow or block an author, a domain, a network or whole words."""
    return EntryOut(**lists.add(db, caller.site, body.action, body.kind, body.value, caller.actor)._asdict())


@router.get("/lists")
def list_entries(caller: Admin, db: Db) -> Listing[EntryOut]:
    return Listing(items=[EntryOut(**entry._asdict()) for entry in lists.entries(db, caller.site)])


@router.delete("/lists/{id}", status_code=204)
def remove_list_entry(id: Id, caller: Admin, db: Db) -> None:
    lists.remove(db, caller.site, id, caller.actor)


@router.get("/audit")
def list_audit_trail(caller: Admin, db: Db, limit: Limit = 50, cursor: Cursor = None) -> PageOut[AuditOut]:
    """Who changed what, newest first."""
    entries, after = sites.audit_trail(db, caller.site, cursor=cursor, limit=limit)
    return PageOut[AuditOut].of([AuditOut(**entry._asdict()) for entry in entries], after)

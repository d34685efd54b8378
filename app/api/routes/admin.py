"""Sites, their settings, keys and lists, emptying a folder, and the audit trail."""

from typing import Annotated, Any, TypeAlias

from fastapi import APIRouter, Body, Query
from pydantic import BaseModel, Field, create_model

from chaffwall.api.callers import ALL_THAT_FIT, Admin, CurrentRuntime, Cursor, Db, Limit, Owner
from chaffwall.api.schemas import JobOut, PageOut, Strict, shape_of
from chaffwall.domain import Id, Role
from chaffwall.services.access import keys, sites
from chaffwall.services.access.sites import SiteSettings
from chaffwall.services.moderating import lists
from chaffwall.services.operations import purging
from chaffwall.services.reports import audit_trail
from chaffwall.store.tables import AuditEntry, EntryKind, Key, ListAction, ListEntry

router = APIRouter(prefix="/v1/admin", tags=["Administering"])


class SiteName(Strict):
    name: Id = Field(examples=["shop"])


class KeyIn(Strict):
    role: Role = Field(examples=["submit"])
    name: Id = Field("", description="To remember it by.")
    hold: keys.HoldAnswer = Field(
        "auto",
        description="How an `akismet` key answers a hold. "
        "`auto`: a message or sign-up goes through; a comment is pending to WordPress, and spam to other clients.",
    )


KeyOut: Any = shape_of("KeyOut", Key, "id role name every_site options created_at revoked_at")
NewKeyOut = create_model("NewKeyOut", __base__=KeyOut, key=(str, Field(description="Shown this once.")))
EntryOut: Any = shape_of("EntryOut", ListEntry, "action kind value id created_at")
AuditOut = create_model(
    "AuditOut", __base__=shape_of("AuditFields", AuditEntry, "seq actor action detail at"), text=str
)


class EntryIn(Strict):
    action: ListAction = Field(examples=["block"])
    kind: EntryKind = Field(examples=["domain"])
    value: Id = Field(examples=["casino.example"])


EntryCursor: TypeAlias = Annotated[str | None, Query(description="The last page's `next_cursor`.")]


class MatchesOut(BaseModel):
    count: int
    out_of: int
    published: int = Field(description="Of those that it matches.")
    examples: list[str] = Field(description="The ids of a few, published ones first.")


class PurgeIn(Strict):
    folder: purging.Purgeable = Field(examples=["spam"])
    older_than_days: float | None = Field(
        None, ge=0, le=100_000, description="By `created_at`. Without it, everything goes."
    )


class PurgedOut(BaseModel):
    purged: int
    job: JobOut | None = Field(description="Which does the rest of a large folder.")


@router.post("/sites", status_code=201)
def create_site(body: SiteName, caller: Owner, db: Db) -> SiteName:
    """Add a site. Name it in `X-Chaffwall-Site` to issue its first key."""
    return SiteName(name=sites.create(db, body.name, caller.actor).name)


@router.get("/sites")
def list_sites(caller: Owner, db: Db, limit: Limit = ALL_THAT_FIT, cursor: Cursor = None) -> PageOut[SiteName]:
    return PageOut.cut_from([SiteName(name=site.name) for site in sites.every(db)], cursor, limit)


@router.get("/settings")
def get_settings(caller: Admin, db: Db) -> SiteSettings:
    return sites.settings_of(db, caller.site)


@router.patch("/settings")
def change_settings(
    body: Annotated[SiteSettings, Body(examples=[{"watch_only": True}])], caller: Admin, db: Db
) -> SiteSettings:
    """Change the settings that the body names."""
    return sites.change_settings(db, caller.site, body.model_dump(exclude_unset=True), caller.actor)


@router.post("/keys", status_code=201, response_model=NewKeyOut)
def issue_key(body: KeyIn, caller: Admin, db: Db) -> Any:
    key, secret = keys.issue(db, caller.site, body.role, caller.actor, name=body.name, hold=body.hold)
    return key._asdict() | {"key": secret}


@router.get("/keys", response_model=PageOut[KeyOut])
def list_keys(caller: Admin, db: Db, limit: Limit = ALL_THAT_FIT, cursor: Cursor = None) -> Any:
    return PageOut.cut_from(keys.of_site(db, caller.site), cursor, limit)


@router.delete("/keys/{id}", status_code=204)
def revoke_key(id: Id, caller: Admin, runtime: CurrentRuntime) -> None:
    """Every worker refuses the key within a second."""
    keys.revoke(runtime.db, caller, id)
    runtime.key_cache.forget()


@router.post("/lists", status_code=201, response_model=EntryOut)
def add_list_entry(body: EntryIn, caller: Admin, db: Db) -> Any:
    """Allow or block an author, a domain, a network or whole words. An entry that cannot match is refused."""
    return lists.add(db, caller.site, body.action, body.kind, body.value, caller.actor)


@router.post("/lists/preview")
def preview_list_entry(body: EntryIn, caller: Admin, db: Db) -> MatchesOut:
    """What the entry would have matched among the latest submissions. Nothing is stored."""
    _, count, out_of, published, examples = lists.preview(db, caller.site, body.action, body.kind, body.value)
    return MatchesOut(count=count, out_of=out_of, published=published, examples=[row.id for row in examples])


@router.get("/lists", response_model=PageOut[EntryOut])
def list_entries(caller: Admin, db: Db, limit: Limit = ALL_THAT_FIT, cursor: EntryCursor = None) -> Any:
    """In the order of their kinds and values."""
    entries, after = lists.page(db, caller.site, cursor=cursor, limit=limit)
    return PageOut(items=entries, next_cursor=after)


@router.delete("/lists/{id}", status_code=204)
def remove_list_entry(id: Id, caller: Admin, db: Db) -> None:
    lists.remove(db, caller.site, id, caller.actor)


@router.post("/purge")
def purge_folder(body: PurgeIn, caller: Admin, db: Db) -> PurgedOut:
    """Empty a folder for good. What its labels taught stays known."""
    purged, job = purging.purge(db, caller.site, body.folder, body.older_than_days, caller.actor)
    return PurgedOut(purged=purged, job=job and JobOut(**job._asdict()))


@router.get("/audit", response_model=PageOut[AuditOut])
def list_audit_trail(caller: Admin, db: Db, limit: Limit = 50, cursor: Cursor = None) -> Any:
    """Who changed what, newest first."""
    trail, after = db.ask(audit_trail.page, caller.site, cursor=cursor, limit=limit)
    return PageOut.of([entry._asdict() | {"text": text} for entry, _, text in trail], after)

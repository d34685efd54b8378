"""A site's mode, lists, keys and audit trail."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Response
from pydantic import Json

from chaffwall.console import formats
from chaffwall.console.desks import Admin, Cursor, Desk, Field
from chaffwall.console.pages import redirect, site_url
from chaffwall.domain import Id, Role
from chaffwall.errors import Forbidden, Refusal
from chaffwall.services.access import keys, sites
from chaffwall.services.moderating import lists
from chaffwall.services.reports import audit_trail
from chaffwall.store.tables import EntryKind, ListAction

router = APIRouter(prefix="/settings")
_ROWS_SHOWN = 100


@router.get("")
def show_general(desk: Admin) -> Response:
    return desk.page("settings/general.html", settings=sites.settings_of(desk.db, desk.site))


@router.post("")
def change_general(
    desk: Admin,
    sample_percent: Annotated[float, Form(ge=0, le=100)],
    watch_only: Annotated[bool, Form()] = False,
    look_percent: Annotated[float | None, Form(ge=0, le=20)] = None,
    addresses: Annotated[str, Form()] = "",
    hold_first_links: Annotated[bool, Form()] = False,
    spam_days: Annotated[float | None, Form()] = None,
    shown: Annotated[Json[dict[str, Any]] | None, Form()] = None,
) -> Response:
    """Only what differs from the settings that the page showed is changed: it may have been open for long."""
    sent: dict[str, object] = {
        "watch_only": watch_only,
        "sample_rate": round(sample_percent / 100, 9),
        "spam_days": spam_days,
    }
    sent |= {"addresses": addresses.replace(",", " ").split(), "hold_first_links": hold_first_links}
    sent |= {} if look_percent is None else {"look_rate": round(look_percent / 100, 9)}
    changes = {name: value for name, value in sent.items() if value != (shown or {}).get(name)}
    sites.change_settings(desk.db, desk.site, changes, desk.actor)
    return show_general(desk.saying("Saved."))


@router.post("/sites")
def add_site(desk: Admin, name: Field) -> Response:
    if not desk.caller.every_site:
        raise Forbidden("Only an admin of every site can add one.")
    return redirect(desk.request, site_url(sites.create(desk.db, name.strip(), desk.actor).name))


@router.get("/lists")
def show_lists(desk: Admin, q: Id = "") -> Response:
    return _lists(desk, q=q)


@router.get("/lists/preview")
def preview_list_entry(
    desk: Admin, list_name: Annotated[ListAction, Query(alias="list")], kind: EntryKind, value: Id = ""
) -> Response:
    try:
        matches = lists.preview(desk.db, desk.site, list_name, kind, value) if value.strip() else None
    except Refusal as refusal:
        return desk.page("parts/matches.html", refusal=formats.sentence(str(refusal)), matches=None)
    return desk.page("parts/matches.html", refusal=None, matches=matches)


@router.post("/lists")
def add_list_entry(
    desk: Admin, list_name: Annotated[ListAction, Form(alias="list")], kind: Annotated[EntryKind, Form()], value: Field
) -> Response:
    matches = lists.preview(desk.db, desk.site, list_name, kind, value)
    entry = lists.add(desk.db, desk.site, list_name, kind, value, desk.actor)
    return _lists(desk.saying(f"The {kind} {entry.value} is on the {list_name} list."), matches=matches)


def _lists(desk: Desk, *, q: str = "", matches: lists.Matches | None = None) -> Response:
    entries = [entry for entry in lists.entries(desk.db, desk.site) if q.strip().casefold() in entry.value.casefold()]
    entries.sort(key=lambda entry: entry.created_at, reverse=True)
    shown = entries[:_ROWS_SHOWN]
    return desk.page("settings/lists.html", entries=shown, total=len(entries), q=q, matches=matches, refusal=None)


@router.post("/lists/{id}/remove")
def remove_list_entry(desk: Admin, id: Id) -> Response:
    lists.remove(desk.db, desk.site, id, desk.actor)
    return show_lists(desk.saying("Removed."))


@router.get("/keys")
def show_keys(desk: Admin) -> Response:
    return desk.page("settings/keys.html", keys=keys.of_site(desk.db, desk.site)[::-1])


@router.post("/keys")
def issue_key(
    desk: Admin, role: Annotated[Role, Form()], name: Field = "", hold: Annotated[keys.HoldAnswer, Form()] = "auto"
) -> Response:
    hold = hold if role == "akismet" else "auto"  # the form sends its hidden fields too
    _, secret = keys.issue(desk.db, desk.site, role, desk.actor, name=name, hold=hold)
    return show_keys(desk.saying(None, secret=secret))


@router.post("/keys/{id}/revoke")
def revoke_key(desk: Admin, id: Id) -> Response:
    keys.revoke(desk.db, desk.caller, id)
    desk.runtime.key_cache.forget()
    return show_keys(desk.saying("Revoked."))


@router.get("/audit")
def show_audit_trail(desk: Admin, cursor: Cursor = None) -> Response:
    trail, after = desk.db.ask(audit_trail.page, desk.site, cursor=cursor, limit=_ROWS_SHOWN)
    return desk.page("settings/audit.html", trail=trail, cursor=after)

"""Changes a site's allow and block lists. `chaffwall.services.verdicts.list_matching` applies them."""

import ipaddress
import time

from chaffwall.classifiers.text.links import parse_link
from chaffwall.errors import NotFound, Refusal
from chaffwall.ids import new_id
from chaffwall.services.verdicts.list_matching import words_of
from chaffwall.store import audit, lists
from chaffwall.store.access import sites
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.tables import EntryKind, ListAction, ListEntry


def entries(db: Database, site: Site) -> list[ListEntry]:
    return db.ask(lists.of_site, site.id)


def add(db: Database, site: Site, action: ListAction, kind: EntryKind, value: str, actor: str) -> ListEntry:
    entry = ListEntry(new_id(), action, kind, _normal_form(kind, value.strip()), time.time())
    with db.write(site.id) as connection:
        lists.put(connection, site.id, entry)
        sites.revise(connection, site.id)
        audit.note(connection, site.id, actor, f"list.{action}", kind=kind, id=entry.id)
    return entry


def remove(db: Database, site: Site, entry_id: str, actor: str) -> None:
    with db.write(site.id) as connection:
        if not lists.drop(connection, site.id, entry_id):
            raise NotFound("This site's lists have no such entry.")
        sites.revise(connection, site.id)
        audit.note(connection, site.id, actor, "list.remove", id=entry_id)


def _normal_form(kind: EntryKind, value: str) -> str:

    if kind == "network":
        try:
            return str(ipaddress.ip_network(value, strict=False))
        except ValueError:
            raise Refusal("value: give an address or a network, such as 203.0.113.0/24.") from None
    if kind == "domain":
        link = parse_link(value.removeprefix("*.") if "://" in value else f"http://{value.removeprefix('*.')}")
        if link is None or "." not in link.host or any(char.isspace() for char in value):
            raise Refusal("value: give a domain, such as shop.example.")
        return link.host
    if kind == "word" and not words_of(value):
        raise Refusal("value: give one or more whole words.")
    if not value:
        raise Refusal("value: give an author_id or, to block, an e-mail address.")
    return value.lower() if kind == "word" else value

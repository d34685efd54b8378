"""Changes a site's allow and block lists. `chaffwall.services.verdicts.evidence.list_matching` applies them."""

import ipaddress
import re
import time
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.classifiers.text.links import parse_link
from chaffwall.classifiers.text.reading import read
from chaffwall.domain import storable
from chaffwall.errors import NotFound, Refusal
from chaffwall.ids import new_id
from chaffwall.services.verdicts.evidence.blocked_words import words_of
from chaffwall.services.verdicts.evidence.list_matching import Lists
from chaffwall.store import accounts, akismet, audit, lists, submissions
from chaffwall.store.access import sites
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.row import Submission
from chaffwall.store.submissions import Filter
from chaffwall.store.tables import EntryKind, ListAction, ListEntry

_LATELY = 2_000  # submissions
_CHARACTERS_READ = 2_000_000
_EXAMPLES = 5
_EMAIL = re.compile(r"[^\s@*]+@[^\s@*]+\.[^\s@*]+")
_SEVERAL = re.compile(r"(?<!\d),|,(?!\d)|[;|\n，、]")
_WILDCARD = re.compile(r"(?<!\S)\*|\*(?!\S)|\.[*+]|\\[a-z]|^/.+/i?$")


class Matches(NamedTuple):
    """Of a site's latest submissions, those that an entry would have matched."""

    entry: ListEntry
    total: int
    out_of: int
    published: int
    examples: list[Submission]  # the published ones first


def entries(db: Database, site: Site) -> list[ListEntry]:
    return db.ask(lists.of_site, site.id)


def page(db: Database, site: Site, *, cursor: str | None, limit: int) -> tuple[list[ListEntry], str | None]:
    """The cursor holds the last kind and value, so that entries can be removed between pages."""
    try:
        kind, _, value = storable(bytes.fromhex(cursor or "").decode()).partition(" ")
    except ValueError:
        raise Refusal("cursor: give the last page's next_cursor.") from None
    found = db.ask(lists.after, site.id, kind, value, limit + 1)
    last = found[limit - 1] if len(found) > limit else None
    return found[:limit], f"{last.kind} {last.value}".encode().hex() if last else None


def add(db: Database, site: Site, action: ListAction, kind: EntryKind, value: str, actor: str) -> ListEntry:
    entry = db.ask(_checked, site, action, kind, value)
    with db.write(site.id) as connection:
        lists.put(connection, site.id, entry)
        sites.revise(connection, site.id)
        audit.note(connection, site.id, actor, f"list.{action}", kind=kind, id=entry.id, value=entry.value)
    return entry


def preview(db: Database, site: Site, action: ListAction, kind: EntryKind, value: str) -> Matches:
    """Refuses what `add` would, and stores nothing."""
    entry = db.ask(_checked, site, action, kind, value)
    trial, matched = Lists([entry._replace(action="block")]), []
    cursor, seen, characters = None, 0, 0
    while seen < _LATELY and characters < _CHARACTERS_READ:
        rows, cursor = db.ask(submissions.page, site.id, Filter(superseded=False), cursor=cursor, limit=100)
        readings = read([row.to_item() for row in rows])
        matched += [row for row, text in zip(rows, readings, strict=True) if any(trial.findings(row.to_record(), text))]
        seen, characters = seen + len(rows), characters + sum(len(row.content or "") for row in rows)
        if cursor is None:
            break
    matched.sort(key=lambda row: row.standing != "ham")
    return Matches(entry, len(matched), seen, sum(row.standing == "ham" for row in matched), matched[:_EXAMPLES])


def remove(db: Database, site: Site, entry_id: str, actor: str) -> None:
    with db.write(site.id) as connection:
        entry = lists.drop(connection, site.id, entry_id)
        if entry is None:
            raise NotFound("This site's lists have no such entry.")
        sites.revise(connection, site.id)
        removed = {"id": entry.id, "list": entry.action, "kind": entry.kind, "value": entry.value}
        audit.note(connection, site.id, actor, "list.remove", **removed)


def _checked(connection: Connection, site: Site, action: ListAction, kind: EntryKind, value: str) -> ListEntry:
    """An entry that could never match, or would match far more than it says, is refused."""
    value = value.strip()
    if kind == "author":
        _check_author(connection, site, action, value)
    elif _SEVERAL.search(value):
        raise Refusal("value: this looks like several. Add one entry for each; a phrase needs no commas.")
    else:
        value = {"network": _network, "domain": _domain, "word": _words}[kind](value)
    return ListEntry(new_id(), action, kind, value, time.time())


def _check_author(connection: Connection, site: Site, action: ListAction, value: str) -> None:
    if not value:
        raise Refusal("value: give an author_id or, to block, an e-mail address.")
    theirs = submissions.page(connection, site.id, Filter(account=value), cursor=None, limit=1).items
    if theirs and not theirs[0].author_id:
        raise Refusal("value: this is a guest's account. Block their e-mail address, or trust them on their page.")
    if theirs or accounts.named(connection, site.id, [value]):
        return
    if "@" in value and action == "allow":
        raise Refusal(
            "value: anyone can type an e-mail address, so it cannot be allowed. "
            "Trust the author from one of their submissions instead."
        )
    if "@" in value and (_SEVERAL.search(value) or not _EMAIL.fullmatch(value)):
        raise Refusal("value: give one whole e-mail address. There are no wildcards, and no blocking of a mail domain.")
    names = {
        (posting.author_name or "").casefold() for posting in akismet.latest_postings(connection, site.id, _LATELY)
    }
    if " " in value or value.casefold() in names or (value.isalpha() and not value.islower()):
        advice = (
            "Block it as whole words, which names are searched for too."
            if action == "block"
            else "Anyone can type one."
        )
        raise Refusal(f"value: no author has this id, and an author entry never matches a name. {advice}")


def _network(value: str) -> str:
    try:
        network = ipaddress.ip_network(value, strict=False)
    except ValueError:
        raise Refusal("value: give an address or a network, such as 203.0.113.0/24.") from None
    if mapped := getattr(network.network_address, "ipv4_mapped", None):
        return str(ipaddress.ip_network((mapped, network.prefixlen - 96)))
    return str(network)


def _domain(value: str) -> str:
    link = parse_link(value if "://" in value else f"http://{value.removeprefix('*.')}")
    if link is None or "." not in link.host or any(char.isspace() for char in value):
        raise Refusal("value: give a domain, such as shop.example. Its subdomains count too, with no wildcard.")
    if "@" in value.partition(link.host)[0]:
        raise Refusal(f"value: this is an e-mail address, and would cover all of {link.host}. Add it as an author.")
    if link.path:
        raise Refusal(f"value: this is one page, and would cover all of {link.host}. For that, give only the domain.")
    return link.host


def _words(value: str) -> str:
    if _WILDCARD.search(value):
        raise Refusal("value: there are no wildcards or patterns. Add each whole word, such as casino and casinos.")
    if not words_of(value):
        raise Refusal("value: give one or more whole words.")
    return value.lower()

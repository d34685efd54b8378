"""One author's right to a copy of their data and to its erasure, and the blanking of old addresses."""

import time
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection

from chaffwall.chunking import in_chunks
from chaffwall.classifiers.durations import DAY
from chaffwall.domain import email_account
from chaffwall.errors import Refusal
from chaffwall.ids import new_id
from chaffwall.services.access import sites
from chaffwall.services.decisions import making
from chaffwall.services.operations import jobs, leftovers
from chaffwall.services.shapes import iso_time, stored_shape
from chaffwall.services.verdicts.evidence.list_matching import erased_name
from chaffwall.settings import Settings
from chaffwall.store import accounts, audit, decisions, labels, lists, privacy, submissions
from chaffwall.store.access.sites import Site, revise
from chaffwall.store.engine.database import Database
from chaffwall.store.graph import activity, ties

_ROWS_A_COMMIT, _ROWS_A_READ = 500, 64
_JOBS_THAT_READ_AUTHORS = ("retrain", "graph-scan")  # and would store what they had read before an erasure
_BLANKING_SECONDS = 8  # of each turn, so that a backlog never holds up a shutdown
_PAUSE_SECONDS = 0.01  # lets verdicts have the write lock


class Author(NamedTuple):
    """Either or both. An address finds a signed-in author's submissions only until it is blanked."""

    author_id: str | None = None
    author_email: str | None = None


def export_author(db: Database, site: Site, author: Author, actor: str) -> Iterator[bytes]:
    """One JSON document, in pieces."""
    ids = db.ask(_ids_of, site, author)
    with db.write(site.id) as connection:
        audit.note(connection, site.id, actor, "author.export", submissions=len(ids))
    return _document(db, site, author, ids)


def _document(db: Database, site: Site, author: Author, ids: list[str]) -> Iterator[bytes]:
    names = _accounts_of(site, author)
    mailboxes: set[tuple[str | None, str]] = set()

    def shapes(some: list[str]) -> list[dict[str, Any]]:
        rows = db.ask(submissions.by_id, site.id, some)
        mailboxes.update((row.account, row.mailbox) for row in rows.values() if row.mailbox)
        return [stored_shape(rows[id_]) for id_ in some if id_ in rows]

    yield b'{"submissions":'
    yield from _array(map(shapes, in_chunks(ids, _ROWS_A_READ)))
    yield b',"accounts":' + orjson.dumps(db.ask(_account_shapes, site, names, mailboxes)) + b',"labels":'
    yield from _array(db.ask(_label_shapes, site, some) for some in in_chunks([*ids, *names], _ROWS_A_COMMIT))
    listed = db.ask(lists.on_authors, site.id, _names_of(author))
    yield b',"list_entries":' + orjson.dumps([{"list": each.action, "value": each.value} for each in listed]) + b"}\n"


def _array(parts: Iterable[list[dict[str, Any]]]) -> Iterator[bytes]:
    yield b"["
    for number, part in enumerate(filter(None, parts)):
        yield b"," * bool(number) + orjson.dumps(part)[1:-1]
    yield b"]"


def _account_shapes(
    connection: Connection, site: Site, names: list[str], mailboxes: set[tuple[str | None, str]]
) -> list[dict[str, Any]]:
    described, known = accounts.named(connection, site.id, names), activity.load(connection, site.id, names, [])
    shared = {(link.account, link.kind, link.people) for link in ties.of_accounts(connection, site.id, names)}
    replaced = [row for row in accounts.replaced(connection, site.id, names) if row.profile]
    return [
        {
            "account": name,
            "profile": described[name].profile if name in described else None,
            "earlier_profiles": [orjson.loads(row.profile or "") for row in replaced if row.account == name],
            "label": described[name].label if name in described else None,
            "graph": asdict(known.account_notes[name]) if name in known.account_notes else None,
            "mailbox_hashes": sorted(mailbox for whose, mailbox in mailboxes if whose == name),
            "ties": [{"shares": kind, "people": people} for whose, kind, people in sorted(shared) if whose == name],
        }
        for name in names
        if name in described or name in known.account_notes or name in known.accounts
    ]


def _label_shapes(connection: Connection, site: Site, subject_ids: list[str]) -> list[dict[str, Any]]:
    """Who gave a label is the moderator's data, not the author's."""
    events = labels.on(connection, site.id, subject_ids)
    notes = {id_: each.note for id_, each in decisions.by_id(connection, site.id, {e.decision for e in events}).items()}
    return [
        {"of": event.subject_id, "label": event.label, "at": iso_time(event.at), "note": notes.get(event.decision)}
        for event in events
    ]


def erase_author(db: Database, site: Site, author: Author, actor: str) -> dict[str, Any]:
    """For good. If it is broken off, asking again finishes it."""
    names = _accounts_of(site, author)
    leftovers.erase_from_imports(db, site.id, _names_of(author))  # first, or one would bring them back
    for site_id, decision_id in db.ask(decisions.unfinished):  # their steps may name the account
        if site_id == site.id:
            making.finish(db, site, db.ask(making.require, site, decision_id))
    erased, author_ids, unlisted = 0, set[str](), set[str]()
    for ids in in_chunks(db.ask(_ids_of, site, author), _ROWS_A_COMMIT):
        with db.write(site.id) as connection:
            rows = list(submissions.by_id(connection, site.id, ids).values())
            decisions.blank_notes(connection, site.id, ids)  # those on a whole group too
            privacy.erase_submissions(connection, site.id, rows)
            if addresses := {row.author_email.strip() for row in rows if row.author_email} - unlisted:
                _unlist(connection, site, addresses)
        erased, unlisted = erased + len(rows), unlisted | addresses
        author_ids |= {row.author_id for row in rows if row.author_id}
    with db.write(site.id) as connection:
        described = len(accounts.named(connection, site.id, names))
        for name in names:
            privacy.erase_account(connection, site.id, name)
        _unlist(connection, site, _names_of(author))
        audit.blank_listed(connection, site.id, {name.lower() for name in author_ids})
        jobs.restart(connection, site, _JOBS_THAT_READ_AUTHORS)
        audit.note(connection, site.id, actor, "author.erase", submissions=erased)
    leftovers.scrub(db)
    return {"submissions": erased, "accounts": described, "other_author_ids": sorted(author_ids - set(names))}


def _unlist(connection: Connection, site: Site, names: Collection[str]) -> None:
    """A block goes on working, by a keyed hash: erasure must not be a way round it."""
    audit.blank_listed(connection, site.id, {name.lower() for name in names})
    for entry in lists.on_authors(connection, site.id, names):
        lists.drop(connection, site.id, entry.id)
        if entry.action == "block":
            hashed = erased_name(entry.value, site.secret)
            lists.put(connection, site.id, entry._replace(id=new_id(), value=hashed, created_at=time.time()))
        revise(connection, site.id)


def blank_old_addresses(db: Database, settings: Settings) -> None:
    """A chore. Accounts and networks live on by their keyed hashes."""
    before, deadline = time.time() - settings.address_days * DAY, time.monotonic() + _BLANKING_SECONDS
    waiting, has_blanked = deque(sites.every(db)), False
    while waiting and time.monotonic() < deadline:
        site = waiting.popleft()
        through = db.ask(privacy.next_to_blank, site.id, before=before, most=_ROWS_A_COMMIT)
        if through is not None:
            with db.write(site.id) as connection:
                privacy.blank(connection, site.id, through)
            waiting.append(site)
            has_blanked = True
            time.sleep(_PAUSE_SECONDS)
    if has_blanked:
        db.empty_log()


def _accounts_of(site: Site, author: Author) -> list[str]:
    names = [author.author_id] if author.author_id else []
    if author.author_email:
        account = email_account(author.author_email, site.secret)
        if account is None:
            raise Refusal("author_email: expected a whole e-mail address.")
        names.append(account)
    if not names:
        raise Refusal("Name the author by author_id, by author_email, or by both.")
    return names


def _names_of(author: Author) -> list[str]:
    return [name for name in (author.author_id, (author.author_email or "").strip()) if name]


def _ids_of(connection: Connection, site: Site, author: Author) -> list[str]:
    address = author.author_email and author.author_email.strip().lower()
    return privacy.ids_of_author(connection, site.id, _accounts_of(site, author), address)

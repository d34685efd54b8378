"""One author's right to a copy of their data and to its erasure, and the blanking of old addresses."""

import time
from collections import deque
from dataclasses import asdict
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection

from chaffwall.classifiers.durations import DAY
from chaffwall.domain import email_account
from chaffwall.errors import Refusal
from chaffwall.services.access import sites
from chaffwall.services.shapes import iso_time, stored_shape
from chaffwall.settings import Settings
from chaffwall.store import accounts, audit, decisions, labels, privacy, submissions, uploads
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.graph import activity, ties
from chaffwall.store.row import Submission

_ROWS_A_COMMIT = 500
_BLANKING_SECONDS = 8  # of each turn, so that a backlog never holds up a shutdown
_PAUSE_SECONDS = 0.01  # lets verdicts have the write lock


class Author(NamedTuple):
    """Either or both. An address finds a signed-in author's submissions only until it is blanked."""

    author_id: str | None = None
    author_email: str | None = None


def export_author(db: Database, site: Site, author: Author, actor: str) -> dict[str, Any]:
    names = _accounts_of(site, author)
    with db.read() as connection:
        rows = _with_earlier_versions(connection, site, _ids_of(connection, site, author))
        described = accounts.named(connection, site.id, names)
        known = activity.load(connection, site.id, names, [])
        events = labels.on(connection, site.id, [*(row.id for row in rows), *names])
        notes = {
            id_: each.note for id_, each in decisions.by_id(connection, site.id, {e.decision for e in events}).items()
        }
        shared = {(link.account, link.kind, link.people) for link in ties.of_accounts(connection, site.id, names)}
        replaced = [row for row in accounts.replaced(connection, site.id, names) if row.profile]
    with db.write(site.id) as connection:
        audit.note(connection, site.id, actor, "author.export", submissions=len(rows))
    return {
        "submissions": [stored_shape(row) for row in sorted(rows, key=lambda row: (row.received_at, row.version))],
        "accounts": [
            {
                "account": name,
                "profile": described[name].profile if name in described else None,
                "earlier_profiles": [orjson.loads(row.profile or "") for row in replaced if row.account == name],
                "label": described[name].label if name in described else None,
                "graph": asdict(known.account_notes[name]) if name in known.account_notes else None,
                "mailbox_hashes": sorted({row.mailbox for row in rows if row.mailbox and row.account == name}),
                "ties": [{"shares": kind, "people": people} for whose, kind, people in sorted(shared) if whose == name],
            }
            for name in names
            if name in described or name in known.account_notes or name in known.accounts
        ],
        # Who gave a label is the moderator's data, not the author's.
        "labels": [
            {"of": event.subject_id, "label": event.label, "at": iso_time(event.at), "note": notes.get(event.decision)}
            for event in events
        ],
    }


def erase_author(db: Database, site: Site, author: Author, actor: str) -> dict[str, Any]:
    """For good. If it is broken off, asking again finishes it."""
    names = _accounts_of(site, author)
    ids = db.ask(_ids_of, site, author)
    erased, author_ids, addresses = 0, set(), set()
    for start in range(0, len(ids), _ROWS_A_COMMIT):
        with db.write(site.id) as connection:
            rows = _with_earlier_versions(connection, site, ids[start : start + _ROWS_A_COMMIT])
            decisions.blank_notes(connection, site.id, [row.id for row in rows])
            submissions.erase(connection, site.id, rows)
            privacy.erase_mentions(connection, site.id, [row.id for row in rows])
        erased += len(rows)
        addresses |= {row.author_email for row in rows}
        author_ids |= {row.author_id for row in rows if row.author_id}
    with db.write(site.id) as connection:
        described = len(accounts.named(connection, site.id, names))
        for name in names:
            privacy.erase_account(connection, site.id, name)
        # A file that waits to be imported may hold the author too. Without its previews, it is swept away.
        uploads.drop_previews(connection, [job.id for job in uploads.previews(connection) if job.site_id == site.id])
        audit.blank_listed(
            connection, site.id, {name.strip().lower() for name in (*author, *author_ids, *addresses) if name}
        )
        audit.note(connection, site.id, actor, "author.erase", submissions=erased)
    db.empty_log()
    return {"submissions": erased, "accounts": described, "other_author_ids": sorted(author_ids - set(names))}


def blank_old_addresses(db: Database, settings: Settings) -> None:
    """A chore. Accounts and networks live on by their keyed hashes."""
    before, deadline = time.time() - settings.address_days * DAY, time.monotonic() + _BLANKING_SECONDS
    waiting = deque(sites.every(db))
    while waiting and time.monotonic() < deadline:
        site = waiting.popleft()
        through = db.ask(privacy.next_to_blank, site.id, before=before, most=_ROWS_A_COMMIT)
        if through is not None:
            with db.write(site.id) as connection:
                privacy.blank(connection, site.id, through)
            waiting.append(site)
            time.sleep(_PAUSE_SECONDS)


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


def _ids_of(connection: Connection, site: Site, author: Author) -> list[str]:
    ids = {id_ for name in _accounts_of(site, author) for id_ in privacy.ids_of_account(connection, site.id, name)}
    if author.author_email:
        ids.update(privacy.ids_with_address(connection, site.id, author.author_email.strip().lower()))
    return sorted(ids)


def _with_earlier_versions(connection: Connection, site: Site, ids: list[str]) -> list[Submission]:
    """A guest who signs in and edits a comment wrote its first version too."""
    rows = submissions.by_id(connection, site.id, ids)
    for row in [row for row in rows.values() if row.version > 1]:
        rows.update((earlier.id, earlier) for earlier in submissions.earlier_versions(connection, row))
    return list(rows.values())

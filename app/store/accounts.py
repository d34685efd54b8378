"""Accounts that have a profile, a label, or labelled submissions."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection, bindparam, delete, select, update

from chaffwall.classifiers.accounts.standing import AccountStanding
from chaffwall.classifiers.item import Profile
from chaffwall.domain import Label
from chaffwall.store.engine.database import Database
from chaffwall.store.engine.dialects import BulkInsert, Prepared, Upsert, among
from chaffwall.store.tables import MarkValue, ReplacedProfile, accounts, replaced_profiles


class Account(NamedTuple):
    account: str
    spam: int = 0
    ham: int = 0
    profile: Profile | None = None
    label: Label | None = None
    label_number: int | None = None

    @property
    def standing(self) -> AccountStanding:
        return AccountStanding(self.spam, self.ham)

    def complete(self, sent: Profile | None) -> Profile | None:
        """The profile sent with a submission, with the stored one filling its gaps."""
        return {**self.profile, **(sent or {})} if self.profile else sent


_OF_SITE = select(*accounts.c[Account._fields]).where(accounts.c.site_id == bindparam("site"))
_SET_PROFILES, _SET_LABELS = Upsert(accounts, "profile"), Upsert(accounts, "label", "label_number")
_R = replaced_profiles.c
_KEEP = BulkInsert(replaced_profiles, ReplacedProfile._fields[:-1])
_NAMED = Prepared(_OF_SITE.where(among(accounts.c.account, "names")))


def _account(row: Any) -> Account:
    name, spam, ham, profile, label, label_number = row
    return Account(name, spam, ham, orjson.loads(profile) if profile else None, label, label_number)


def named(connection: Connection, site_id: int, names: Collection[str]) -> dict[str, Account]:
    rows = _NAMED.rows(connection, site=site_id, names=names) if names else ()
    return {row[0]: _account(row) for row in rows}


def described(db: Database, site_id: int) -> Iterator[Account]:
    """Every account that was given a profile or a label of its own."""
    query = _OF_SITE.where(accounts.c.profile.is_not(None) | accounts.c.label.is_not(None)).order_by(accounts.c.account)
    last = ""
    while True:
        with db.read() as connection:
            rows = connection.execute(query.where(accounts.c.account > last).limit(5000), {"site": site_id}).all()
        if not rows:
            return
        yield from map(_account, rows)
        last = rows[-1].account


def set_profiles(
    connection: Connection, site_id: int, profiles: Mapping[str, Profile], import_id: str | None = None
) -> None:
    """What an import replaces is kept for its undo, until the site itself sends a newer profile."""
    if import_id:
        before = {row[0]: row[3] for row in _NAMED.rows(connection, site=site_id, names=profiles)}
        _KEEP.add(connection, [(site_id, name, import_id, before.get(name)) for name in profiles])
    else:
        connection.execute(delete(replaced_profiles).where(_R.site_id == site_id, among(_R.account, profiles)))
    _SET_PROFILES.many(connection, [(site_id, name, orjson.dumps(sent).decode()) for name, sent in profiles.items()])


def replaced(connection: Connection, site_id: int, names: Collection[str]) -> list[ReplacedProfile]:
    """Newest first."""
    query = select(replaced_profiles).where(_R.site_id == site_id, among(_R.account, names))
    return [ReplacedProfile._make(row) for row in connection.execute(query.order_by(_R.seq.desc()))]


def described_by(connection: Connection, site_id: int, import_id: str) -> list[str]:
    return list(
        connection.scalars(select(_R.account).where(_R.site_id == site_id, _R.decision == import_id).distinct())
    )


def restore_profiles(connection: Connection, site_id: int, import_id: str, names: Collection[str]) -> int:
    """Returns how many came back. Where a later import has replaced one again, it waits for that one's undo."""
    later: dict[str, int] = {}
    restored = {}
    for row in replaced(connection, site_id, names):
        if row.decision != import_id:
            later[row.account] = row.seq
        elif row.account in later:
            connection.execute(
                update(replaced_profiles).where(_R.seq == later[row.account]).values(profile=row.profile)
            )
        else:
            restored[row.account] = row.profile
    _SET_PROFILES.many(connection, [(site_id, *pair) for pair in restored.items()])
    own = _R.site_id == site_id, among(_R.account, names), _R.decision == import_id
    connection.execute(delete(replaced_profiles).where(*own))
    return len(restored)


def set_labels(connection: Connection, site_id: int, given: Mapping[str, tuple[MarkValue | None, int | None]]) -> None:
    _SET_LABELS.many(connection, [(site_id, name, *label) for name, label in given.items()])

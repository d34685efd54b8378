"""Accounts that have a profile, a label, or labelled submissions."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection, bindparam, select

from chaffwall.classifiers.accounts.standing import AccountStanding
from chaffwall.classifiers.item import Profile
from chaffwall.domain import Label
from chaffwall.store.engine.database import Database
from chaffwall.store.engine.dialects import Prepared, Upsert, among
from chaffwall.store.tables import accounts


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


def set_profiles(connection: Connection, site_id: int, profiles: Mapping[str, Profile]) -> None:
    _SET_PROFILES.many(connection, [(site_id, name, orjson.dumps(sent).decode()) for name, sent in profiles.items()])


def set_labels(connection: Connection, site_id: int, given: Mapping[str, tuple[Label | None, int | None]]) -> None:
    _SET_LABELS.many(connection, [(site_id, name, *label) for name, label in given.items()])

"""For each reviewing account and each product: its activity, and what the last graph scan noted of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import orjson
from sqlalchemy import Connection, bindparam, delete, select

from chaffwall.classifiers.activity import Activity
from chaffwall.classifiers.graph.arrival.opinion import AccountNote, ProductNote
from chaffwall.store.engine.dialects import Prepared, Upsert, among
from chaffwall.store.tables import activity

_ACCOUNT, _PRODUCT = "a", "p"  # the first letter of `subject`; the name follows
_Values = Mapping[str, object]


@dataclass(slots=True)
class Known:
    accounts: dict[str, Activity] = field(default_factory=dict)
    products: dict[str, Activity] = field(default_factory=dict)
    account_notes: dict[str, AccountNote] = field(default_factory=dict)
    product_notes: dict[str, ProductNote] = field(default_factory=dict)


_SET_ACTIVITY, _SET_NOTES = Upsert(activity, "activity"), Upsert(activity, "note")
_NAMED = Prepared(
    select(activity.c.subject, activity.c.activity, activity.c.note).where(
        activity.c.site_id == bindparam("site"), among(activity.c.subject, "subjects")
    )
)


def load(connection: Connection, site_id: int, accounts: Iterable[str | None], products: Iterable[str | None]) -> Known:
    subjects = [_ACCOUNT + name for name in accounts if name] + [_PRODUCT + name for name in products if name]
    found = Known()
    if subjects:
        for subject, done, note in _NAMED.rows(connection, site=site_id, subjects=subjects):
            is_account, name = subject[0] == _ACCOUNT, subject[1:]
            if done:
                (found.accounts if is_account else found.products)[name] = Activity._make(orjson.loads(done))
            if note and is_account:
                fields = orjson.loads(note)
                found.account_notes[name] = AccountNote(**fields | {"hold": tuple(fields.get("hold") or ()) or None})
            elif note:
                found.product_notes[name] = ProductNote(**orjson.loads(note))
    return found


def save(connection: Connection, site_id: int, accounts: _Values, products: _Values) -> None:
    _SET_ACTIVITY.many(connection, _rows(site_id, accounts, products))


def save_notes(connection: Connection, site_id: int, accounts: _Values, products: _Values) -> None:
    """`None` takes a note away."""
    _SET_NOTES.many(connection, _rows(site_id, accounts, products))


def erase_account(connection: Connection, site_id: int, account: str) -> None:
    connection.execute(delete(activity).where(activity.c.site_id == site_id, activity.c.subject == _ACCOUNT + account))


def noted(connection: Connection, site_id: int) -> tuple[set[str], set[str]]:
    """The accounts and the products that have a note."""
    query = select(activity.c.subject).where(activity.c.site_id == site_id, activity.c.note.is_not(None))
    names: dict[str, set[str]] = {_ACCOUNT: set(), _PRODUCT: set()}
    for subject in connection.scalars(query):
        names[subject[0]].add(subject[1:])
    return names[_ACCOUNT], names[_PRODUCT]


def _rows(site_id: int, accounts: _Values, products: _Values) -> list[tuple[int, str, object]]:
    return [
        (site_id, letter + name, value and orjson.dumps(value, default=tuple).decode())
        for letter, values in ((_ACCOUNT, accounts), (_PRODUCT, products))
        for name, value in values.items()
    ]

"""For each reviewing account and each product: its activity, and what the last graph scan believed of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import orjson
from sqlalchemy import Connection, bindparam, delete, select

from chaffwall.classifiers.activity import Activity
from chaffwall.store.engine.dialects import Prepared, Upsert, among
from chaffwall.store.tables import activity

_ACCOUNT, _PRODUCT = "a", "p"  # the first letter of `subject`; the name follows


@dataclass(slots=True)
class Known:
    accounts: dict[str, Activity] = field(default_factory=dict)
    products: dict[str, Activity] = field(default_factory=dict)
    account_beliefs: dict[str, dict[str, Any]] = field(default_factory=dict)
    product_beliefs: dict[str, dict[str, Any]] = field(default_factory=dict)


_SET_ACTIVITY, _SET_BELIEFS = Upsert(activity, "activity"), Upsert(activity, "note")
_NAMED = Prepared(
    select(activity.c.subject, activity.c.activity, activity.c.note).where(
        activity.c.site_id == bindparam("site"), among(activity.c.subject, "subjects")
    )
)


def load(connection: Connection, site_id: int, accounts: Iterable[str | None], products: Iterable[str | None]) -> Known:
    subjects = [_ACCOUNT + name for name in accounts if name] + [_PRODUCT + name for name in products if name]
    found = Known()
    if subjects:
        for subject, done, belief in _NAMED.rows(connection, site=site_id, subjects=subjects):
            is_account, name = subject[0] == _ACCOUNT, subject[1:]
            if done:
                (found.accounts if is_account else found.products)[name] = Activity._make(orjson.loads(done))
            if belief:
                (found.account_beliefs if is_account else found.product_beliefs)[name] = orjson.loads(belief)
    return found


def save(
    connection: Connection, site_id: int, accounts: Mapping[str, Activity], products: Mapping[str, Activity]
) -> None:
    _SET_ACTIVITY.many(connection, _rows(site_id, accounts, products))


def save_beliefs(
    connection: Connection, site_id: int, accounts: Mapping[str, object], products: Mapping[str, object]
) -> None:
    _SET_BELIEFS.many(connection, _rows(site_id, accounts, products))


def erase_account(connection: Connection, site_id: int, account: str) -> None:
    connection.execute(delete(activity).where(activity.c.site_id == site_id, activity.c.subject == _ACCOUNT + account))


def believed(connection: Connection, site_id: int) -> tuple[set[str], set[str]]:
    """The accounts and the products of which something is believed."""
    query = select(activity.c.subject).where(activity.c.site_id == site_id, activity.c.note != "{}")
    names: dict[str, set[str]] = {_ACCOUNT: set(), _PRODUCT: set()}
    for subject in connection.scalars(query):
        names[subject[0]].add(subject[1:])
    return names[_ACCOUNT], names[_PRODUCT]


def _rows(site_id: int, accounts: Mapping[str, object], products: Mapping[str, object]) -> list[tuple[int, str, str]]:
    return [
        (site_id, letter + name, orjson.dumps(value, default=tuple).decode())
        for letter, values in ((_ACCOUNT, accounts), (_PRODUCT, products))
        for name, value in values.items()
    ]

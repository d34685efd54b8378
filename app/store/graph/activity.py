"""For each reviewing account and each product: its trail, and what the last graph scan believed of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import orjson
from sqlalchemy import Connection, Dialect, bindparam, delete, select

from chaffwall.classifiers.activity import Trail
from chaffwall.store.engine.dialects import Prepared, Upsert, among, upsert
from chaffwall.store.tables import trails

_ACCOUNT, _PRODUCT = "a", "p"  # the first letter of `subject`; the name follows


@dataclass(slots=True)
class Trails:
    accounts: dict[str, Trail] = field(default_factory=dict)
    products: dict[str, Trail] = field(default_factory=dict)
    account_beliefs: dict[str, dict[str, Any]] = field(default_factory=dict)
    product_beliefs: dict[str, dict[str, Any]] = field(default_factory=dict)


def _setting(column: str) -> Prepared:
    def build(dialect: Dialect) -> Upsert:
        statement = upsert(dialect, trails).values({name: bindparam(name) for name in ("site_id", "subject", column)})
        replaced = {column: statement.excluded[column]}
        return statement.on_conflict_do_update(index_elements=trails.primary_key.columns, set_=replaced)

    return Prepared(build)


_SET_TRAILS, _SET_BELIEFS = _setting("trail"), _setting("belief")
_NAMED = Prepared(
    select(trails.c.subject, trails.c.trail, trails.c.belief).where(
        trails.c.site_id == bindparam("site"), among(trails.c.subject, "subjects")
    )
)


def load(
    connection: Connection, site_id: int, accounts: Iterable[str | None], products: Iterable[str | None]
) -> Trails:
    subjects = [_ACCOUNT + name for name in accounts if name] + [_PRODUCT + name for name in products if name]
    found = Trails()
    if subjects:
        for subject, trail, belief in _NAMED.rows(connection, site=site_id, subjects=orjson.dumps(subjects).decode()):
            is_account, name = subject[0] == _ACCOUNT, subject[1:]
            if trail:
                (found.accounts if is_account else found.products)[name] = Trail._make(orjson.loads(trail))
            if belief:
                (found.account_beliefs if is_account else found.product_beliefs)[name] = orjson.loads(belief)
    return found


def save(connection: Connection, site_id: int, accounts: Mapping[str, Trail], products: Mapping[str, Trail]) -> None:
    _SET_TRAILS.many(connection, _rows(site_id, accounts, products))


def save_beliefs(
    connection: Connection, site_id: int, accounts: Mapping[str, object], products: Mapping[str, object]
) -> None:
    _SET_BELIEFS.many(connection, _rows(site_id, accounts, products))


def erase_account(connection: Connection, site_id: int, account: str) -> None:
    connection.execute(delete(trails).where(trails.c.site_id == site_id, trails.c.subject == _ACCOUNT + account))


def believed(connection: Connection, site_id: int) -> tuple[set[str], set[str]]:
    """The accounts and the products of which something is believed."""
    query = select(trails.c.subject).where(trails.c.site_id == site_id, trails.c.belief != "{}")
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

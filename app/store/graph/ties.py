"""Which accounts shared a device, a network or an e-mail address at the last scan."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, select

from chaffwall.classifiers.graph.wording import RARE_TIE, TieKind
from chaffwall.store.engine.dialects import Prepared, Upsert, among
from chaffwall.store.tables import TieRow, ties

_SET = Upsert(ties, "people")
_DROP = Prepared(delete(ties).where(*(key == bindparam(key.name) for key in ties.primary_key)))


class Link(NamedTuple):
    account: str
    other: str
    kind: TieKind
    people: int

    @property
    def is_rare(self) -> bool:
        return self.people <= RARE_TIE


def every(connection: Connection, site_id: int) -> set[TieRow]:
    return {TieRow(*row) for row in connection.execute(select(ties).filter_by(site_id=site_id))}


def save(connection: Connection, rows: Iterable[TieRow]) -> None:
    _SET.many(connection, rows)


def drop(connection: Connection, rows: Iterable[TieRow]) -> None:
    _DROP.many(connection, [row[:-1] for row in rows])


def of_accounts(connection: Connection, site_id: int, accounts: Collection[str]) -> list[Link]:
    """The rarest first."""
    other = ties.alias()
    same = [other.c[name] == ties.c[name] for name in ("site_id", "mark", "kind")]
    query = select(ties.c.account, other.c.account, ties.c.kind, ties.c.people).where(*same)
    query = query.where(ties.c.site_id == site_id, among(ties.c.account, accounts), other.c.account != ties.c.account)
    return [Link(*row) for row in connection.execute(query.order_by(ties.c.people, other.c.account))]

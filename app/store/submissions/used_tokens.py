"""The form tokens that have been used, until they expire."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, delete, select

from chaffwall.store.engine.dialects import BulkInsert, Prepared, among
from chaffwall.store.tables import UsedToken, sites, used_tokens

_T = used_tokens.c
_INSERT = BulkInsert(used_tokens, UsedToken._fields)
_USERS = Prepared(select(_T.serial, _T.used_by).where(_T.site_id == bindparam("site"), among(_T.serial, "serials")))


def users_of(connection: Connection, site_id: int, serials: Collection[str]) -> dict[str, str]:
    return dict(_USERS.rows(connection, site=site_id, serials=serials)) if serials else {}


def add(connection: Connection, rows: Sequence[UsedToken]) -> None:
    """Collides if another worker has just used one, and the submission is then judged again."""
    _INSERT.add(connection, rows)


def sites_with_older(connection: Connection, moment: float) -> list[int]:
    has_older = select(_T.serial).where(_T.site_id == sites.c.id, _T.opened_at < moment).exists()
    return list(connection.scalars(select(sites.c.id).where(has_older)))


def delete_older(connection: Connection, site_id: int, moment: float) -> None:
    connection.execute(delete(used_tokens).where(_T.site_id == site_id, _T.opened_at < moment))

"""The form tokens that have been used, until they expire."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, delete, func, select

from chaffwall.store.engine.dialects import BulkInsert, Prepared, among
from chaffwall.store.tables import UsedToken, sites, submissions, used_tokens

_T = used_tokens.c
_INSERT = BulkInsert(used_tokens, UsedToken._fields)
_USERS = Prepared(select(_T.serial, _T.used_by).where(_T.site_id == bindparam("site"), among(_T.serial, "serials")))
_KNOWN_USERS = Prepared(select(_T.used_by).where(_T.site_id == bindparam("site"), among(_T.used_by, "users")))
_MOST_SEARCHED = 200  # a kind that the site seldom publishes must not cost a scan of all the others
_published = (
    select(*submissions.c["seq", "identity", "kind", "received_at", "import_id"])
    .where(submissions.c.site_id == bindparam("site"), submissions.c.folder == "published")
    .order_by(submissions.c.seq.desc())
    .limit(_MOST_SEARCHED)
    .subquery()
)
_PUBLISHED = Prepared(
    select(_published.c.identity)
    .where(_published.c.kind == bindparam("kind"), _published.c.received_at > bindparam("since"))
    .where(_published.c.import_id.is_(None))
    .order_by(_published.c.seq.desc())
)


def users_of(connection: Connection, site_id: int, serials: Collection[str]) -> dict[str, str]:
    return dict(_USERS.rows(connection, site=site_id, serials=serials)) if serials else {}


def has_any(connection: Connection, site_id: int) -> bool:
    return connection.scalar(select(_T.serial).where(_T.site_id == site_id).limit(1)) is not None


def lately_published(connection: Connection, site_id: int, kind: str, since: float) -> list[str]:
    """Their identities, newest first. History is left out, since it came through no form."""
    return [identity for (identity,) in _PUBLISHED.rows(connection, site=site_id, kind=kind, since=since)]


def count_users(connection: Connection, site_id: int, users: Collection[str]) -> int:
    """How many of these have used a token."""
    return len({user for (user,) in _KNOWN_USERS.rows(connection, site=site_id, users=users)})


def add(connection: Connection, rows: Sequence[UsedToken]) -> None:
    """Collides if another worker has just used one, and the submission is then judged again."""
    _INSERT.add(connection, rows)


def sites_with_older(connection: Connection, moment: float) -> list[int]:
    has_older = select(func.min(_T.opened_at)).where(_T.site_id == sites.c.id).scalar_subquery() < moment
    return list(connection.scalars(select(sites.c.id).where(has_older)))


def delete_older(connection: Connection, site_id: int, moment: float) -> None:
    connection.execute(delete(used_tokens).where(_T.site_id == site_id, _T.opened_at < moment))

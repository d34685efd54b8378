"""A site's reviews as a graph scan reads them."""

from collections import Counter
from collections.abc import Collection, Iterator

from sqlalchemy import ColumnElement, Connection, func, select

from chaffwall.classifiers.graph.wording import TITLE_LENGTH
from chaffwall.classifiers.item import Item, Progress
from chaffwall.domain import Label, Verdict
from chaffwall.store.engine.database import Database
from chaffwall.store.engine.dialects import among, unindexed
from chaffwall.store.engine.paging import paged
from chaffwall.store.row import Submission
from chaffwall.store.submissions.queries import COLUMNS
from chaffwall.store.tables import submissions

_S, _PAGE = submissions.c, 5_000
_READ = (
    *_S["label", "content", "rating", "verified", "target_id", "account", "author_name", "created_at"],
    *(_S.network, _S.device_id, _S.mailbox, func.substr(_S.context, 1, TITLE_LENGTH)),
)
_IS_CURRENT = (_S.kind == "review") & ~_S.superseded & unindexed(_S.target_id).is_not(None)
SITES_OWN_ID = func.coalesce(_S.external_id, _S.id)


def stream(
    db: Database, site_id: int, progress: Progress, id_: ColumnElement[str] = _S.id
) -> Iterator[tuple[str, Item, Label | None]]:
    """The current version of each review of a product, oldest first."""
    query = select(id_, *_READ).where(_S.site_id == site_id, _IS_CURRENT)
    cursor: int | None = 0
    while cursor is not None:
        progress("Reading reviews", 0, 0)
        with db.read() as connection:
            rows, cursor = paged(connection, query, _S.seq, tuple, cursor=cursor, limit=_PAGE, rising=True)
        for name, label, text, rating, verified, target, account, author, at, network, device, mailbox, title in rows:
            item = Item("review", text or "", "", rating, verified, target, title or "", account, author or "")
            item.created_at, item.network, item.device, item.mailbox = at, network, device, mailbox
            yield name, item, label


def written(connection: Connection, site_id: int, accounts: Collection[str]) -> dict[str, Counter[Label | None]]:
    """Each account's reviews, by label."""
    query = select(_S.account, _S.label, func.count()).where(_S.site_id == site_id, among(_S.account, accounts))
    counts: dict[str, Counter[Label | None]] = {account: Counter() for account in accounts}
    for account, label, count in connection.execute(query.where(_IS_CURRENT).group_by(_S.account, _S.label)):
        counts[account][label] = count
    return counts


def published_by(connection: Connection, site_id: int, accounts: Collection[str]) -> list[Submission]:
    """Those that nobody has decided."""
    query = select(*COLUMNS).where(_S.site_id == site_id, among(_S.account, accounts), _IS_CURRENT)
    query = query.where(unindexed(_S.verdict) == "ham", _S.label.is_(None))
    return [Submission._make(row) for row in connection.execute(query)]


def waiting(connection: Connection, site_id: int, verdict: Verdict) -> list[str]:
    """The ids of the reviews in the queue that are held or, for `ham`, worth a look."""
    query = (
        select(_S.id)
        .where(_S.site_id == site_id, _S.folder == "queue", _S.verdict == verdict, _IS_CURRENT)
        .order_by(_S.seq)
    )
    return list(connection.scalars(query.where(_S.look == "offered") if verdict == "ham" else query))

"""A site's reviews as a graph scan reads them."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, func, select

from chaffwall.classifiers.item import Item, Progress
from chaffwall.domain import Label
from chaffwall.store.engine.database import Database
from chaffwall.store.engine.paging import paged
from chaffwall.store.tables import submissions

_S, _PAGE = submissions.c, 5_000
_READ = _S["label", "content", "rating", "verified", "target_id", "account", "author_name", "network", "device_id"]
SITES_OWN_ID = func.coalesce(_S.external_id, _S.id)


def stream(
    db: Database, site_id: int, progress: Progress, id_: ColumnElement[str] = _S.id
) -> Iterator[tuple[str, Item, Label | None]]:
    """The current version of each review, oldest first."""
    query = select(id_, *_READ, _S.created_at).where(_S.site_id == site_id, _S.kind == "review", ~_S.superseded)
    cursor: int | None = 0
    while cursor is not None:
        progress("Reading reviews", 0, 0)
        with db.read() as connection:
            rows, cursor = paged(connection, query, _S.seq, tuple, cursor=cursor, limit=_PAGE, rising=True)
        for name, label, text, rating, verified, target, account, author, network, device, at in rows:
            item = Item("review", text or "", "", rating, verified, target, "", account, author or "", created_at=at)
            item.network, item.device = network, device
            yield name, item, label

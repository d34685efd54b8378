"""A site's reviews as a graph scan reads them."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import select

from chaffwall.classifiers.graph.scan.slimming import Slimmer
from chaffwall.classifiers.item import Item
from chaffwall.domain import Label
from chaffwall.store.engine.database import Database
from chaffwall.store.tables import submissions

_PAGE = 5_000
_COLUMNS = submissions.c[
    "seq",
    "id",
    "external_id",
    "label",
    "content",
    "rating",
    "verified",
    "target_id",
    "account",
    "author_name",
    "network",
    "device_id",
    "created_at",
]


class StoredReview(NamedTuple):
    id: str
    external_id: str | None
    label: Label | None
    item: Item


def stream(db: Database, site_id: int) -> Iterator[StoredReview]:
    """The current version of each review that has an account and a product, oldest first."""
    column, slim, cursor = submissions.c, Slimmer(), 0
    query = select(*_COLUMNS).where(column.site_id == site_id, column.kind == "review", ~column.superseded)
    while True:
        with db.read() as connection:
            rows = connection.execute(query.where(column.seq > cursor).order_by(column.seq).limit(_PAGE)).all()
        if not rows:
            return
        cursor = rows[-1].seq
        for _, id_, external_id, label, content, rating, verified, target, account, name, network, device, at in rows:
            if account is not None and target is not None:
                item = Item(
                    content=content or "",
                    rating=rating,
                    verified=verified,
                    target=target,
                    account=account,
                    author_name=name or "",
                    network=network,
                    device=device,
                    created_at=at,
                )
                yield StoredReview(id_, external_id, label, slim(item))

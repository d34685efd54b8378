"""The news that webhooks carry, for a site that asks for it. It never expires, and says how things stand now."""

from typing import Any, NamedTuple

from sqlalchemy import Connection

from chaffwall.services.webhooks.outbox import facts_of
from chaffwall.store import submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.submissions import changes

_A_PAGE = 100


class Changes(NamedTuple):
    items: list[dict[str, Any]]
    cursor: int
    has_more: bool


def latest(connection: Connection, site: Site) -> int:
    return changes.last_number(connection, site.id)


def since(connection: Connection, site: Site, cursor: int) -> Changes:
    numbers = changes.after(connection, site.id, cursor, _A_PAGE)
    rows = submissions.by_id(connection, site.id, numbers)
    items = [facts_of(connection, site, rows[id_]) for id_ in numbers if id_ in rows and not rows[id_].superseded]
    return Changes(items, max(numbers.values(), default=cursor), len(numbers) == _A_PAGE)

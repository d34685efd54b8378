"""The addresses that admins have set, and the outbox of messages for them, which is also the delivery log."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, case, delete, func, select, update

from chaffwall.store.engine.dialects import BulkInsert, among
from chaffwall.store.engine.paging import Page, paged
from chaffwall.store.tables import Delivery, EventType, Webhook, deliveries, webhooks

BLOG_PATHS = ("/?rest_route=/chaffwall/v1/webhook", "/wp-json/chaffwall/v1/webhook")
"""Where a WordPress plugin of ours listens. The first works with any permalinks."""

_D = deliveries.c
_PENDING = _D.due_at.is_not(None)
_WEBHOOKS, _DELIVERIES = select(webhooks), select(deliveries)
_ENQUEUE = BulkInsert(deliveries, Delivery._fields[:-1])


def of_site(connection: Connection, site_id: int) -> list[Webhook]:
    return sorted(Webhook(*row) for row in connection.execute(_WEBHOOKS.where(webhooks.c.site_id == site_id)))


def of_blog(connection: Connection, site_id: int, blog: str) -> list[Webhook]:
    return [hook for hook in of_site(connection, site_id) if hook.url in (blog + path for path in BLOG_PATHS)]


def remove(connection: Connection, webhook_id: str) -> None:
    connection.execute(delete(deliveries).where(_D.webhook_id == webhook_id))
    connection.execute(delete(webhooks).where(webhooks.c.id == webhook_id))


def enqueue(connection: Connection, messages: Sequence[Delivery]) -> None:
    _ENQUEUE.add(connection, [message[:-1] for message in messages])


def replace_pending(connection: Connection, site_id: int, event: EventType, submissions: Collection[str]) -> None:
    about = (_D.site_id == site_id, _PENDING, among(_D.submission_id, submissions), _D.event == event)
    stale = update(deliveries).where(*about).values(state="replaced", due_at=None)
    connection.execute(stale)


def with_work(connection: Connection, now: float, limit: int) -> list[Webhook]:
    """Those with messages due that no worker holds, the longest idle first."""
    # For EXISTS, PostgreSQL may read every message. A minimum is one step in an index.
    has_due = select(func.min(_D.due_at)).where(_D.webhook_id == webhooks.c.id, _PENDING).scalar_subquery() <= now
    query = _WEBHOOKS.where(webhooks.c.busy_until <= now, has_due).order_by(webhooks.c.busy_until).limit(limit)
    return [Webhook(*row) for row in connection.execute(query)]


def claim(connection: Connection, webhook_id: str, now: float, until: float) -> bool:
    free = update(webhooks).where(webhooks.c.id == webhook_id, webhooks.c.busy_until <= now)
    return connection.execute(free.values(busy_until=until)).rowcount == 1


def release(connection: Connection, webhook_id: str, free_from: float) -> None:
    connection.execute(update(webhooks).where(webhooks.c.id == webhook_id).values(busy_until=free_from))


def due(connection: Connection, webhook_id: str, now: float, limit: int) -> list[Delivery]:
    query = _DELIVERIES.where(_D.webhook_id == webhook_id, _D.due_at <= now).order_by(_D.due_at, _D.seq).limit(limit)
    return [Delivery(*row) for row in connection.execute(query)]


def record_attempts(connection: Connection, attempted: Sequence[Delivery]) -> None:
    """A message that was replaced while it was on its way is not tried again, but its attempt counts."""
    for delivery in attempted:
        attempt = {name: getattr(delivery, name) for name in ("attempts", "attempted_at", "status", "error")}
        outcome: dict[str, Any] = {"state": delivery.state, "due_at": delivery.due_at}
        if delivery.state != "delivered":
            outcome = {name: case((_PENDING, value), else_=_D[name]) for name, value in outcome.items()}
        connection.execute(update(deliveries).where(_D.seq == delivery.seq).values(attempt | outcome))


def page(
    connection: Connection, site_id: int, webhook_id: str | None, *, cursor: int | None, limit: int
) -> Page[Delivery]:
    query = _DELIVERIES.where(_D.site_id == site_id)
    if webhook_id is not None:
        query = query.where(_D.webhook_id == webhook_id)
    return paged(connection, query, _D.seq, Delivery._make, cursor=cursor, limit=limit)


def sites_with_messages_before(connection: Connection, moment: float) -> list[int]:
    has_old = select(func.min(_D.created_at)).where(_D.site_id == webhooks.c.site_id).scalar_subquery() < moment
    return list(connection.scalars(select(webhooks.c.site_id).where(has_old).distinct()))


def delete_before(connection: Connection, site_id: int, moment: float, limit: int) -> None:
    old = select(_D.seq).where(_D.site_id == site_id, _D.created_at < moment).limit(limit)
    connection.execute(delete(deliveries).where(_D.seq.in_(old)))

"""Writes webhook messages in the transaction of the change that they tell of, so that none is lost or untrue.

A message holds ids and verdicts only. What people wrote, and who they are, stays behind the API's keys.
"""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import orjson
from sqlalchemy import Connection

from chaffwall.ids import new_id
from chaffwall.services.shapes import iso_time
from chaffwall.store import submissions, webhooks
from chaffwall.store.access.sites import Site
from chaffwall.store.row import Submission
from chaffwall.store.submissions import changes as change_log
from chaffwall.store.tables import Delivery, Webhook


def message_of(webhook: Webhook, event: str, data: Mapping[str, Any]) -> Delivery:
    now = time.time()
    body = orjson.dumps({"type": event, "timestamp": iso_time(now), "data": data}).decode()
    return Delivery(f"msg_{new_id()}", webhook.site_id, webhook.id, event, data.get("id"), body, now, due_at=now)


def announces_holds(connection: Connection, site_id: int) -> bool:
    return any("submission.held" in webhook.events for webhook in webhooks.of_site(connection, site_id))


def announce_arrivals(connection: Connection, site: Site, rows: Sequence[Submission]) -> None:
    if held := [row for row in rows if row.folder == "queue"]:
        _announce_held(connection, site, webhooks.of_site(connection, site.id), held)


def announce_changes(
    connection: Connection, site: Site, changes: Sequence[tuple[Submission, Submission]], cause: str
) -> None:
    moved = [
        (before, after)
        for before, after in changes
        if not after.superseded and (before.standing, bool(before.removed)) != (after.standing, bool(after.removed))
    ]
    if not moved:
        return
    change_log.note(connection, site.id, [after.id for _, after in moved])
    if not (hooks := webhooks.of_site(connection, site.id)):
        return
    news = [
        facts_of(connection, site, after) | {"previous": before.standing, "cause": cause} for before, after in moved
    ]
    ids = [id_ for data in news for id_ in (data["id"], *data["earlier_ids"])]
    # A retry of older news must never arrive after the newer.
    webhooks.replace_pending(connection, site.id, "verdict.changed", ids)
    for hook in hooks:
        if "verdict.changed" in hook.events:
            sayable = [data for data in news if hook.form == "standard" or data["verdict"] != "hold"]
            webhooks.enqueue(connection, [message_of(hook, "verdict.changed", data) for data in sayable])
    _announce_held(
        connection, site, hooks, [after for before, after in moved if before.folder != "queue" == after.folder]
    )


def _announce_held(connection: Connection, site: Site, hooks: Sequence[Webhook], rows: Sequence[Submission]) -> None:
    if listening := [hook for hook in hooks if "submission.held" in hook.events]:
        news = [facts_of(connection, site, row) for row in rows]
        webhooks.enqueue(connection, [message_of(hook, "submission.held", data) for hook in listening for data in news])


def facts_of(connection: Connection, site: Site, row: Submission) -> dict[str, Any]:
    earlier = submissions.earlier_versions(connection, row) if row.version > 1 else ()
    return {
        "site": site.name,
        "id": row.id,
        "earlier_ids": sorted(version.id for version in earlier),
        "external_id": row.external_id,
        "kind": row.kind,
        "target_id": row.target_id,
        "created_at": iso_time(row.created_at),
        "verdict": row.standing,
        "label": row.label,
        "removed": bool(row.removed),
        "score": float(row.score),
    }

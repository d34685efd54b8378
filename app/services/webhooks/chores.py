"""A worker's chores for the outbox of webhook messages."""

import asyncio
import time

from chaffwall.classifiers.durations import DAY
from chaffwall.settings import Settings
from chaffwall.store import webhooks
from chaffwall.store.engine.database import Database

KEPT_SECONDS = 30 * DAY


def send_due(db: Database, settings: Settings) -> None:
    if not db.ask(webhooks.with_work, time.time(), 1):
        return
    from chaffwall.services.webhooks.sending import send_all

    asyncio.run(send_all(db))


def prune(db: Database, settings: Settings) -> None:
    oldest = time.time() - KEPT_SECONDS
    site_ids = db.ask(webhooks.sites_with_messages_before, oldest)
    for site_id in site_ids:
        with db.write(site_id) as connection:
            webhooks.delete_before(connection, site_id, oldest, limit=10_000)

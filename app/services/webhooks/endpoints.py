"""The addresses at which a site is told of later changes, and the log of what was sent to them."""

import base64
import secrets
import time
from collections.abc import Collection
from typing import get_args
from urllib.parse import urlsplit

from sqlalchemy import Connection

from chaffwall.classifiers.durations import DAY
from chaffwall.domain import MAX_LINE
from chaffwall.errors import Conflict, NotFound, Refusal
from chaffwall.ids import new_id
from chaffwall.services.access.keys import digest_of
from chaffwall.services.webhooks.outbox import message_of
from chaffwall.settings import Settings
from chaffwall.store import audit, webhooks
from chaffwall.store.access import keys, sites
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.engine.paging import Page
from chaffwall.store.tables import Delivery, EventType, Webhook, add_row

EVENTS: tuple[EventType, ...] = get_args(EventType)
DEFAULT_EVENTS: tuple[EventType, ...] = ("verdict.changed",)
MAX_WEBHOOKS = 20
KEPT_SECONDS = 30 * DAY


def add(
    db: Database,
    site: Site,
    url: str,
    actor: str,
    *,
    events: Collection[str] = DEFAULT_EVENTS,
    akismet_key: str | None = None,
    secret: str | None = None,
) -> Webhook:
    """Show the result's `secret` this once. With `akismet_key`, messages take the form of Akismet's callback."""
    url = url.strip()
    host = host_of(url)
    chosen = [event for event in EVENTS if event in events]
    if not chosen or len(chosen) < len(set(events)):
        raise Refusal(f"events: choose from {' and '.join(EVENTS)}.")
    akismet_key = (akismet_key or "").strip().lower() or None
    if akismet_key and chosen != ["verdict.changed"]:
        raise Refusal("events: Akismet's callback can only carry verdict.changed.")
    secret = secret or f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    webhook = Webhook(
        new_id(), site.id, url, "akismet" if akismet_key else "standard", chosen, secret, akismet_key, time.time()
    )
    with db.write(site.id) as connection:
        if akismet_key:
            key = keys.valid(connection, digest_of(akismet_key))
            if key is None or (key.site_id, key.role) != (site.id, "akismet"):
                raise Refusal("akismet_key: this is not one of the site's valid akismet keys.")
        if len(webhooks.of_site(connection, site.id)) >= MAX_WEBHOOKS:
            raise Conflict(f"A site can have {MAX_WEBHOOKS} webhooks. Remove one first.")
        add_row(connection, webhook)
        sites.revise(connection, site.id)
        # The rest of an address is often a token.
        audit.note(connection, site.id, actor, "webhook.add", id=webhook.id, host=host, events=chosen)
    return webhook


def of_site(db: Database, site: Site) -> list[Webhook]:
    return db.ask(webhooks.of_site, site.id)


def remove(db: Database, site: Site, webhook_id: str, actor: str) -> None:
    """With its log and whatever still waits to be sent."""
    with db.write(site.id) as connection:
        host = urlsplit(_require(connection, site, webhook_id).url).hostname
        webhooks.remove(connection, webhook_id)
        sites.revise(connection, site.id)
        audit.note(connection, site.id, actor, "webhook.remove", id=webhook_id, host=host)


def ping(db: Database, site: Site, webhook_id: str) -> None:
    """Queue a message that changes nothing, to try the address and the secret."""
    with db.write(site.id) as connection:
        webhooks.enqueue(connection, [message_of(_require(connection, site, webhook_id), "ping", {"site": site.name})])


def deliveries(
    db: Database, site: Site, webhook_id: str | None = None, *, cursor: int | None = None, limit: int = 50
) -> Page[Delivery]:
    """Newest first."""
    with db.read() as connection:
        if webhook_id is not None:
            _require(connection, site, webhook_id)
        return webhooks.page(connection, site.id, webhook_id, cursor=cursor, limit=limit)


def prune(db: Database, settings: Settings) -> None:
    oldest = time.time() - KEPT_SECONDS
    site_ids = db.ask(webhooks.sites_with_messages_before, oldest)
    for site_id in site_ids:
        with db.write(site_id) as connection:
            webhooks.delete_before(connection, site_id, oldest, limit=10_000)


def _require(connection: Connection, site: Site, webhook_id: str) -> Webhook:
    for webhook in webhooks.of_site(connection, site.id):
        if webhook.id == webhook_id:
            return webhook
    raise NotFound("This site has no such webhook.")


def host_of(url: str, field: str = "url", example: str = "https://blog.example/hooks/chaffwall") -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            if parts.username is not None:
                raise Refusal(f"{field}: leave out the user name and password. The signature proves who is calling.")
            if len(url) <= MAX_LINE and url.isprintable() and " " not in url:
                return parts.hostname
    except ValueError:
        pass
    raise Refusal(f"{field}: expected a whole http or https address, such as {example}.")

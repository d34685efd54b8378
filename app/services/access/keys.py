"""Issues, checks and revokes API keys."""

import hashlib
import hmac
import secrets
import time
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

from sqlalchemy import Connection

from chaffwall.domain import Role
from chaffwall.errors import Forbidden, NotFound, Refusal, Unauthenticated
from chaffwall.ids import new_id
from chaffwall.services.access import sites
from chaffwall.settings import Settings
from chaffwall.store import audit, webhooks
from chaffwall.store.access import keys
from chaffwall.store.access import sites as site_store
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.tables import Key, add_row

HoldAnswer: TypeAlias = Literal["auto", "pending", "spam", "ham"]


class Caller(NamedTuple):
    """Who is asking, and the site that they act on."""

    site: Site
    role: Role
    actor: str  # how labels and the audit trail name them
    every_site: bool = False
    options: Mapping[str, Any] = {}


def digest_of(secret: str) -> str:
    """Keys are random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def actor_of(key: Key) -> str:
    return f"key:{key.id}"


def issue(
    db: Database,
    site: Site,
    role: Role,
    actor: str,
    *,
    name: str = "",
    every_site: bool = False,
    hold: HoldAnswer = "auto",
) -> tuple[Key, str]:
    """The key and its secret, which cannot be shown again. `hold` is how Akismet's protocol answers a hold."""
    if hold != "auto" and role != "akismet":
        raise Refusal("hold: only an akismet key has this option.")
    # WordPress takes nothing but twelve hexadecimal digits.
    secret = secrets.token_hex(6) if role == "akismet" else f"cw_{secrets.token_urlsafe(32)}"
    key = Key(new_id(), site.id, role, name, every_site, {} if hold == "auto" else {"hold": hold}, time.time(), None)
    with db.write(site.id) as connection:
        add_row(connection, key, digest=digest_of(secret))
        audit.note(connection, site.id, actor, "key.issue", id=key.id, role=role, name=name)
    return key, secret


def issue_first(db: Database, settings: Settings) -> str | None:
    """The first admin key, unless there has been one or the settings give one."""
    if settings.admin_key or db.ask(keys.any_for_every_site):
        return None
    return issue(db, sites.named(db, sites.DEFAULT_SITE), "admin", "system", name="first admin key", every_site=True)[1]


def of_site(db: Database, site: Site) -> list[Key]:
    return db.ask(keys.of_site, site.id)


def revoke(db: Database, caller: Caller, key_id: str) -> None:
    with db.write(caller.site.id) as connection:
        key = next((key for key in keys.of_site(connection, caller.site.id) if key.id == key_id), None)
        if key is None:
            raise NotFound("This site has no such key.")
        if key.every_site and not caller.every_site:
            raise Forbidden("Only a key for every site can revoke another.")
        if key.revoked_at:
            return
        keys.revoke(connection, key_id)
        audit.note(connection, caller.site.id, caller.actor, "key.revoke", id=key_id)
        if blog := key.options.get("blog"):
            _stop_telling(connection, caller.site, blog)


def _stop_telling(connection: Connection, site: Site, blog: str) -> None:
    """A blog's webhook came with its key, and goes with it, unless the blog has connected with another."""
    if not any(key.options.get("blog") == blog and not key.revoked_at for key in keys.of_site(connection, site.id)):
        for webhook in webhooks.of_blog(connection, site.id, blog):
            webhooks.remove(connection, webhook.id)
        site_store.revise(connection, site.id)


def authenticate(db: Database, settings: Settings, secret: str, site_name: str | None) -> Caller:
    digest = digest_of(secret)
    if settings.admin_key and hmac.compare_digest(digest, digest_of(settings.admin_key.get_secret_value())):
        return Caller(sites.named(db, site_name or sites.DEFAULT_SITE), "admin", "key:environment", every_site=True)
    with db.read() as connection:
        key = keys.valid(connection, digest)
        if key is None:
            raise Unauthenticated("This key is unknown or revoked.")
        site = site_store.get(connection, key.site_id)
    if site_name and site_name != site.name:
        if not key.every_site:
            raise Forbidden("This key belongs to another site.")
        site = sites.named(db, site_name)
    return Caller(site, key.role, actor_of(key), key.every_site, key.options)

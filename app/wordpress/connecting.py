"""The code that an admin pastes into a blog, and the webhook that the blog then registers.

A code belongs to the first blog that uses it, so that its key can make the server call one address, and no other.
"""

import base64
from urllib.parse import urlsplit

import orjson
from sqlalchemy import Connection

from chaffwall.errors import Conflict, Refusal
from chaffwall.services.access import keys
from chaffwall.services.access.keys import Caller
from chaffwall.services.webhooks import endpoints
from chaffwall.store import webhooks
from chaffwall.store.access import keys as key_store
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.submissions import search
from chaffwall.store.tables import Key

_CODE_PREFIX = "chaffwall1_"
_FORGOTTEN = "forgotten_through"


def issue_code(db: Database, site: Site, actor: str, *, server: str, console: str) -> str:
    """`server` is this server as the blog reaches it, and `console` the site's pages as a moderator does."""
    server = _plain_address(server, "server")
    _, key = keys.issue(db, site, "plugin", actor, name="WordPress")
    packed = base64.urlsafe_b64encode(orjson.dumps({"server": server, "console": console, "key": key}))
    return _CODE_PREFIX + packed.decode().rstrip("=")


def codes_of(db: Database, site: Site) -> list[Key]:
    """Their keys, newest first. One that has been used has the option `blog`."""
    return [key for key in reversed(keys.of_site(db, site)) if key.role == "plugin" and not key.revoked_at]


def connect(db: Database, caller: Caller, blog: str, webhook_secret: str) -> None:
    blog = _plain_address(blog, "site_url")
    with db.write(caller.site.id) as connection:
        key = _key_of(connection, caller)
        if key.options.get("blog", blog) != blog:
            raise Conflict(f"This code belongs to {key.options['blog']}. Make a new one for {blog}.")
        key_store.set_options(connection, key.id, {"blog": blog})
    _remove_webhooks(db, caller, blog)
    webhook = endpoints.add(db, caller.site, blog + webhooks.BLOG_PATHS[0], caller.actor, secret=webhook_secret)
    endpoints.ping(db, caller.site, webhook.id)


def disconnect(db: Database, caller: Caller, blog: str) -> None:
    """A copy of the blog at another address, made to try things on, disconnects nothing."""
    if blog == db.ask(_key_of, caller).options.get("blog"):
        _remove_webhooks(db, caller, blog)


def forgotten_through(db: Database, caller: Caller) -> int:
    """The number of the last submission that the plugin may have had checked, and no longer knows of.

    It forgets only by being deleted, and must then connect again, which starts the key's options afresh.
    """
    if _FORGOTTEN not in (options := db.ask(_key_of, caller).options):
        with db.write(caller.site.id) as connection:
            key = _key_of(connection, caller)
            options = {_FORGOTTEN: search.extent(connection, caller.site.id).last} | key.options
            key_store.set_options(connection, key.id, options)
    return int(options[_FORGOTTEN])


def _key_of(connection: Connection, caller: Caller) -> Key:
    return next(key for key in key_store.of_site(connection, caller.site.id) if keys.actor_of(key) == caller.actor)


def _remove_webhooks(db: Database, caller: Caller, blog: str) -> None:
    for webhook in db.ask(webhooks.of_blog, caller.site.id, blog):
        endpoints.remove(db, caller.site, webhook.id, caller.actor)


def _plain_address(url: str, field: str) -> str:
    url = url.strip().rstrip("/")
    endpoints.host_of(url, field, example="https://blog.example" if field == "site_url" else "http://10.0.0.5:8000")
    if "?" in url or "#" in url or urlsplit(url).path.endswith("/console"):
        raise Refusal(f"{field}: give the address alone, without a page or a query.")
    return url

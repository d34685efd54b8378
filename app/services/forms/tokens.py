"""Signed tokens that say when a form was opened, and whether anyone typed in it.

Anyone can ask for one, so a token proves no humanity. It shows that the sender ran the page's script, which most
robots do not. Nothing is stored until a token is used.
"""

import hmac
import secrets
import time
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.classifiers.durations import DAY
from chaffwall.services.access.sites import DEFAULT_SITE
from chaffwall.settings import Settings
from chaffwall.store.access import sites
from chaffwall.store.engine.database import Database
from chaffwall.store.submissions import used_tokens

SCRIPT = Path(__file__).with_name("form.js")
MISSING = "missing"
"""What a site sends for a form that has the script, and came without a token."""
LIFETIME_SECONDS = 30 * DAY  # a tab can stay open for weeks


class Token(NamedTuple):
    serial: str  # shared by the two tokens of one opening
    opened_at: float
    has_typed: bool


def signing_key(connection: Connection) -> bytes:
    """One for all sites, so that the script needs no key and no site's name."""
    site = sites.named(connection, DEFAULT_SITE)
    assert site
    return hmac.digest(site.secret, b"form tokens", "sha256")


def issue(key: bytes, opened_at: float) -> dict[str, str]:
    """The script sends the first until someone types. It gets both at once, so that it need not ask again."""
    opening = f"{secrets.token_hex(9)}.{int(opened_at * 1000)}"
    return {state: _signed(key, f"{opening}.{state}") for state in ("opened", "typed")}


def read(key: bytes, given: str) -> Token | None:
    """None unless this installation issued it."""
    claims = given.rpartition(".")[0]
    if not hmac.compare_digest(_signed(key, claims).encode(), given.encode()):
        return None
    serial, milliseconds, state = claims.split(".")
    return Token(serial, int(milliseconds) / 1000, state == "typed")


def forget_expired(db: Database, _: Settings) -> None:
    """A chore."""
    oldest = time.time() - LIFETIME_SECONDS
    for site_id in db.ask(used_tokens.sites_with_older, oldest):
        with db.write(site_id) as connection:
            used_tokens.delete_older(connection, site_id, oldest)


def _signed(key: bytes, claims: str) -> str:
    return f"{claims}.{hmac.digest(key, claims.encode(), 'sha256')[:16].hex()}"

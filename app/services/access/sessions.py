"""Signing in and out. Sessions and failed attempts live in the database, so every node sees them at once."""

import math
import secrets
import time
from typing import NamedTuple

from chaffwall.classifiers.durations import DAY
from chaffwall.domain import parse_address, storable
from chaffwall.errors import Forbidden, TooFast, Unauthenticated
from chaffwall.ids import new_id
from chaffwall.services.access import keys, passwords
from chaffwall.services.access import users as user_service
from chaffwall.services.access.keys import digest_of
from chaffwall.services.wording import count
from chaffwall.settings import Settings
from chaffwall.store import audit
from chaffwall.store.access import sessions, users
from chaffwall.store.access.sites import Site
from chaffwall.store.access.users import UserRole
from chaffwall.store.engine.database import EVERY_SITE, Database
from chaffwall.store.tables import Attempt, Session, User, add_row

SESSION_SECONDS = 14 * DAY
WINDOW_SECONDS = 15 * 60
# Failures in a window. The limit by name alone is the widest, so that one stranger cannot lock a user out.
BY_NAME_AND_NETWORK, BY_NETWORK, BY_NAME = 5, 30, 100


class Client(NamedTuple):
    address: str
    browser: str = ""


class Visitor(NamedTuple):
    """Someone who is signed in."""

    user: User
    session: str
    roles: dict[Site, UserRole]


def sign_in(db: Database, name: str, password: str, client: Client) -> str:
    """A new session's token."""
    attempt = _count_attempt(db, user_service.normal_name(name), client)
    user = db.ask(user_service.find, name)
    if not passwords.is_right(user.password_hash if user else None, password) or user is None:
        raise Unauthenticated("That name and password do not match.")
    return _open(db, user, attempt, client)


def set_up(db: Database, settings: Settings, admin_key: str, name: str, password: str, client: Client) -> str:
    """Make the first owner for someone who proves an admin key for every site, and sign them in."""
    attempt = _count_attempt(db, "the admin key", client)
    caller = keys.authenticate(db, settings, admin_key.strip(), None)
    if caller.role == "admin":  # a refused name or password is no wrong guess
        with db.write(EVERY_SITE) as connection:
            sessions.drop_attempts(connection, attempt.name, attempt.network)
    return _open(db, user_service.add(db, caller, name, password, "owner", only_first=True), attempt, client)


def visitor_of(db: Database, token: str) -> Visitor | None:
    digest = digest_of(token)
    with db.read() as connection:
        user = sessions.user_of(connection, digest, time.time() - SESSION_SECONDS)
        return Visitor(user, digest, users.roles_of(connection, user)) if user else None


def of_user(db: Database, user: User) -> list[Session]:
    return db.ask(sessions.of_user, user.id, time.time() - SESSION_SECONDS)


def end(db: Database, user: User, digest: str) -> None:
    with db.write(EVERY_SITE) as connection:
        sessions.drop(connection, user.id, digest)


def change_password(db: Database, visitor: Visitor, current: str, new: str, client: Client) -> None:
    """Ends the user's other sessions."""
    user, new_hash = visitor.user, passwords.hash_of(new)
    attempt = _count_attempt(db, user.name, client)
    if not passwords.is_right(user.password_hash, current):
        raise Forbidden("That is not your current password.")
    with db.write(EVERY_SITE) as connection:
        if users.named(connection, user.name) != user:
            raise Unauthenticated("Your password has just been changed. Sign in again.")
        users.set_password_hash(connection, user.id, new_hash)
        sessions.drop_all(connection, user.id, but=visitor.session)
        for site in visitor.roles:
            audit.note(connection, site.id, user.actor, "user.own_password")
        sessions.drop_attempts(connection, attempt.name, attempt.network)


def drop_expired(db: Database, _: Settings) -> None:
    now = time.time()
    with db.write(EVERY_SITE) as connection:
        sessions.drop_expired(connection, sessions_before=now - SESSION_SECONDS, attempts_before=now - WINDOW_SECONDS)


def _open(db: Database, user: User, attempt: Attempt, client: Client) -> str:
    token = secrets.token_urlsafe(32)
    address, browser = (storable(text[:300]) for text in client)
    with db.write(EVERY_SITE) as connection:
        if users.named(connection, user.name) != user:
            raise Unauthenticated("That password has just been changed.")
        add_row(connection, Session(digest_of(token), user.id, address, browser, time.time()))
        sessions.drop_attempts(connection, attempt.name, attempt.network)
    return token


def _count_attempt(db: Database, name: str, client: Client) -> Attempt:
    """An attempt counts as failed until it succeeds, so guesses sent all at once are counted too."""
    address = parse_address(client.address)
    attempt = Attempt(new_id(), digest_of(name), address.packed[:8].hex() if address else "", time.time())
    since = attempt.at - WINDOW_SECONDS
    with db.read() as connection:  # a flood is refused without waiting for the write lock
        _refuse_excess(attempt, sessions.attempts_like(connection, attempt, since))
    with db.write(EVERY_SITE) as connection:
        _refuse_excess(attempt, sessions.attempts_like(connection, attempt, since))
        add_row(connection, attempt)
    return attempt


def _refuse_excess(attempt: Attempt, earlier: list[Attempt]) -> None:
    by_name = {other for other in earlier if other.name == attempt.name}
    by_network = {other for other in earlier if other.network == attempt.network}
    limits = ((by_name & by_network, BY_NAME_AND_NETWORK), (by_network, BY_NETWORK), (by_name, BY_NAME))
    blocking = [sorted(other.at for other in alike)[-limit] for alike, limit in limits if len(alike) >= limit]
    if blocking:
        minutes = math.ceil((max(blocking) + WINDOW_SECONDS - attempt.at) / 60)
        raise TooFast(f"Too many failed attempts. Try again in {count(minutes, 'minute')}.")

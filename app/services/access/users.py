"""Adds and changes console users. A site's admin can never gain anything on another site through them."""

import time
import unicodedata
from typing import Literal

import regex
from sqlalchemy import Connection

from chaffwall.errors import Conflict, Forbidden, NotFound, Refusal
from chaffwall.ids import new_id
from chaffwall.services.access import passwords
from chaffwall.services.access.keys import Caller, digest_of
from chaffwall.store import audit
from chaffwall.store.access import sessions, users
from chaffwall.store.access.sites import Site
from chaffwall.store.access.users import UserRole
from chaffwall.store.engine.database import EVERY_SITE, Database
from chaffwall.store.tables import User, add_row

_NAME = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N} '._@+-]{0,99}")


def normal_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name[:200]).replace("’", "'").casefold().split())


def find(connection: Connection, name: str) -> User | None:
    name = normal_name(name)
    return users.named(connection, name) if _NAME.fullmatch(name) else None


def add(
    db: Database,
    caller: Caller,
    name: str,
    password: str,
    role: UserRole | Literal["owner"],
    *,
    only_first: bool = False,
) -> User:
    if role == "owner" and not (caller.every_site and caller.role == "admin"):
        raise Forbidden("This needs an admin of every site.")
    if not _NAME.fullmatch(name := normal_name(name)):
        raise Refusal("A user name is an e-mail address, or up to 100 letters, digits, spaces, dots and hyphens.")
    user = User(new_id(), name, passwords.hash_of(password), role == "owner", time.time())
    with db.write(EVERY_SITE) as connection:
        if only_first and users.any_owner(connection):
            raise Conflict("The first admin has been made. Sign in, or use `chaffwall users` on the server.")
        if users.named(connection, name):
            raise Conflict(f"The name {name} is taken.")
        add_row(connection, user)
        if role != "owner":
            users.set_role(connection, user.id, caller.site.id, role)
        audit.note(connection, caller.site.id, caller.actor, "user.add", name=name, role=role)
    return user


def of_site(db: Database, site: Site) -> list[tuple[User, UserRole]]:
    return db.ask(users.of_site, site.id)


def set_role(db: Database, caller: Caller, name: str, role: UserRole, *, may_be_new: bool = True) -> None:
    """Without `may_be_new`, only a role that they still have on this site is changed."""
    with db.write(EVERY_SITE) as connection:
        user = _managed(connection, caller, name)
        if user.every_site:
            raise Conflict(f"{user.name} is an admin of every site.")
        if not may_be_new and caller.site not in users.roles_of(connection, user):
            raise Conflict(f"{user.name} no longer works on this site.")
        users.set_role(connection, user.id, caller.site.id, role)
        audit.note(connection, caller.site.id, caller.actor, "user.role", name=user.name, role=role)


def remove(db: Database, caller: Caller, name: str, *, may_be_owner: bool = True) -> None:
    """Take their role on this site away. An owner, or a user left with no site, is deleted."""
    with db.write(EVERY_SITE) as connection:
        user = _managed(connection, caller, name)
        if caller.site not in users.roles_of(connection, user):
            raise NotFound(f"{user.name} has no role on the site {caller.site.name}.")
        if user.every_site and not may_be_owner:
            raise Conflict(f"{user.name} is an owner, and can only be deleted from every site at once.")
        users.set_role(connection, user.id, caller.site.id, None)
        if user.every_site or not users.roles_of(connection, user):
            users.drop(connection, user.id)
        audit.note(connection, caller.site.id, caller.actor, "user.remove", name=user.name)


def reset_password(db: Database, caller: Caller, name: str, password: str) -> None:
    """Also ends their sessions and lifts a lock-out."""
    password_hash = passwords.hash_of(password)
    with db.write(EVERY_SITE) as connection:
        user = _managed(connection, caller, name)
        if not caller.every_site and len(users.roles_of(connection, user)) > 1:
            raise Forbidden(f"{user.name} also works on another site, so only an admin of every site can do this.")
        users.set_password_hash(connection, user.id, password_hash)
        sessions.drop_all(connection, user.id)
        sessions.drop_attempts(connection, digest_of(user.name))
        audit.note(connection, caller.site.id, caller.actor, "user.password", name=user.name)


def sign_out(db: Database, caller: Caller, name: str) -> None:
    with db.write(EVERY_SITE) as connection:
        user = _managed(connection, caller, name)
        sessions.drop_all(connection, user.id)
        audit.note(connection, caller.site.id, caller.actor, "user.sign_out", name=user.name)


def _managed(connection: Connection, caller: Caller, name: str) -> User:
    user = find(connection, name)
    if user is None or not (caller.every_site or caller.site in users.roles_of(connection, user)):
        raise NotFound("There is no such user.")
    if user.every_site and not caller.every_site:
        raise Forbidden("Only an admin of every site can change another.")
    if user.actor == caller.actor:
        raise Forbidden("Ask another admin to change your own access.")
    return user

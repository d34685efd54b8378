"""The people who sign in to the console, and their roles by site."""

from typing import Literal, TypeAlias

from sqlalchemy import Connection, delete, insert, select, update

from chaffwall.store.access.sites import Site
from chaffwall.store.tables import User, sites, user_roles, users

UserRole: TypeAlias = Literal["moderator", "admin"]


def named(connection: Connection, name: str) -> User | None:
    row = connection.execute(select(users).where(users.c.name == name)).first()
    return User(*row) if row else None


def any_owner(connection: Connection) -> bool:
    return connection.execute(select(users.c.id).where(users.c.every_site).limit(1)).first() is not None


def set_password_hash(connection: Connection, user_id: str, password_hash: str) -> None:
    connection.execute(update(users).where(users.c.id == user_id).values(password_hash=password_hash))


def drop(connection: Connection, user_id: str) -> None:
    """Their roles and sessions go too."""
    connection.execute(delete(users).where(users.c.id == user_id))


def set_role(connection: Connection, user_id: str, site_id: int, role: UserRole | None) -> None:
    connection.execute(delete(user_roles).where(user_roles.c.user_id == user_id, user_roles.c.site_id == site_id))
    if role:
        connection.execute(insert(user_roles).values(user_id=user_id, site_id=site_id, role=role))


def roles_of(connection: Connection, user: User) -> dict[Site, UserRole]:
    query = select(*sites.c[Site._fields]).order_by(sites.c.name)
    if user.every_site:
        return {Site(*row): "admin" for row in connection.execute(query)}
    query = query.add_columns(user_roles.c.role).join(user_roles).where(user_roles.c.user_id == user.id)
    return {Site(*row[:-1]): row[-1] for row in connection.execute(query)}


def of_site(connection: Connection, site_id: int) -> list[tuple[User, UserRole]]:
    here = (user_roles.c.user_id == users.c.id) & (user_roles.c.site_id == site_id)
    query = select(users, user_roles.c.role).outerjoin(user_roles, here).order_by(users.c.name)
    rows = connection.execute(query.where(users.c.every_site | user_roles.c.role.is_not(None)))
    return [(User(*row[:-1]), row.role or "admin") for row in rows]

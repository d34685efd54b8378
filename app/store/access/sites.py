"""Sites."""

import secrets
import time
from typing import Any, NamedTuple

from sqlalchemy import Connection, insert, select, update

from chaffwall.classifiers.text import FEATURE_VERSION
from chaffwall.store.tables import sites


class Site(NamedTuple):
    """The parts of a site that never change."""

    id: int
    name: str
    secret: bytes


class Setup(NamedTuple):
    settings: dict[str, Any]
    model_id: str | None
    trained_through: int
    revision: int
    created_at: float
    renewed_through: int | None
    is_rolled_back: bool


_SITES = select(sites.c.id, sites.c.name, sites.c.secret)


def create(connection: Connection, name: str) -> Site:
    secret = secrets.token_bytes(32)
    row = {"name": name, "secret": secret, "settings": {}, "trained_through": 0, "revision": 0}
    row["feature_version"] = FEATURE_VERSION
    site_id = connection.scalars(insert(sites).values(**row, created_at=time.time()).returning(sites.c.id)).one()
    return Site(site_id, name, secret)


def named(connection: Connection, name: str) -> Site | None:
    row = connection.execute(_SITES.where(sites.c.name == name)).first()
    return Site(*row) if row else None


def get(connection: Connection, site_id: int) -> Site:
    return Site(*connection.execute(_SITES.where(sites.c.id == site_id)).one())


def every(connection: Connection) -> list[Site]:
    return [Site(*row) for row in connection.execute(_SITES.order_by(sites.c.name))]


def read_by_other_version(connection: Connection, feature_version: int) -> list[int]:
    return list(connection.scalars(select(sites.c.id).where(sites.c.feature_version != feature_version)))


def setup(connection: Connection, site_id: int) -> Setup:
    return Setup(*connection.execute(select(*sites.c[Setup._fields]).where(sites.c.id == site_id)).one())


def revise(connection: Connection, site_id: int, **changes: object) -> None:
    """Change a site's setup. Every worker sees the new revision before its next verdict for the site."""
    connection.execute(update(sites).where(sites.c.id == site_id).values(**changes, revision=sites.c.revision + 1))

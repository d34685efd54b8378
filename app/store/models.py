"""Each retraining's results, and the bundles of the promoted ones."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, insert, select, update

from chaffwall.store.tables import models

BUNDLES_KEPT = 20


class Training(NamedTuple):
    id: str
    replaces: str | None
    promoted: bool
    feature_version: int
    trained_through: int
    summary: str
    report: dict[str, Any]
    created_at: float
    has_bundle: bool


_TRAININGS = select(*models.c[Training._fields[:-1]], models.c.bundle.is_not(None))
_NEWEST_FIRST = models.c.created_at.desc()


def add(connection: Connection, site_id: int, training: Training, bundle: bytes | None) -> None:
    row = {name: value for name, value in training._asdict().items() if name in models.c}
    connection.execute(insert(models).values(**row, site_id=site_id, bundle=bundle))
    with_bundle = select(models.c.id).where(models.c.site_id == site_id, models.c.bundle.is_not(None))
    outdated = set(connection.scalars(with_bundle.order_by(_NEWEST_FIRST).offset(BUNDLES_KEPT))) - {training.replaces}
    connection.execute(update(models).where(models.c.id.in_(outdated)).values(bundle=None))


def get(connection: Connection, site_id: int, model_id: str) -> Training | None:
    row = connection.execute(_TRAININGS.where(models.c.site_id == site_id, models.c.id == model_id)).first()
    return Training._make(row) if row else None


def latest(connection: Connection, site_id: int, limit: int) -> list[Training]:
    query = _TRAININGS.where(models.c.site_id == site_id).order_by(_NEWEST_FIRST).limit(limit)
    return [Training._make(row) for row in connection.execute(query)]


def servable(connection: Connection, site_id: int) -> list[Training]:
    query = _TRAININGS.where(models.c.site_id == site_id, models.c.bundle.is_not(None))
    return [Training._make(row) for row in connection.execute(query)]


def bundle(connection: Connection, model_id: str) -> bytes | None:
    data: bytes | None = connection.scalar(select(models.c.bundle).where(models.c.id == model_id))
    return data

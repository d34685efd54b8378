"""What a product's own reviews say of it over time."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, Text, func, select

from chaffwall.classifiers.durations import DAY
from chaffwall.store.engine.dialects import each
from chaffwall.store.graph.products import SUSPECT
from chaffwall.store.tables import submissions

_S = submissions.c
_TITLE_LENGTH = 120


class Stars(NamedTuple):
    day: int
    suspect: bool
    stars: float
    reviews: int


def contexts(connection: Connection, site_id: int, targets: Collection[str]) -> dict[str, str | None]:
    names = each("targets", Text)
    latest = select(func.substr(_S.context, 1, _TITLE_LENGTH)).where(
        _S.site_id == site_id, _S.target_id == names.c.value
    )
    query = select(names.c.value, latest.order_by(_S.seq.desc()).limit(1).scalar_subquery())
    return dict(connection.execute(query, {"targets": targets}).all())


def stars_by_day(connection: Connection, site_id: int, target_id: str) -> list[Stars]:
    day = func.floor(func.coalesce(_S.created_at, _S.received_at) / DAY)
    reviews = (
        select(day.label("day"), SUSPECT.label("suspect"), _S.rating)
        .where(_S.site_id == site_id, _S.target_id == target_id, _S.kind == "review", _S.rating.is_not(None))
        .where(~_S.superseded, ~_S.removed)
        .subquery()
    )
    groups = reviews.c.day, reviews.c.suspect
    query = select(*groups, func.sum(reviews.c.rating), func.count()).group_by(*groups).order_by(*groups)
    return [Stars(int(day), bool(suspect), *sums) for day, suspect, *sums in connection.execute(query)]

"""A site's last graph scan and last game."""

from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection, select, update

from chaffwall.store.engine.dialects import Upsert
from chaffwall.store.tables import graph_scans

_SAVE_SCAN = Upsert(graph_scans, "scanned_at", "scanned_state", "summary")


class LastScan(NamedTuple):
    scanned_at: float
    scanned_state: str
    summary: dict[str, Any]
    played_at: float | None
    played_reviews: int | None
    game: dict[str, Any] | None
    game_refusal: str | None


def last(connection: Connection, site_id: int) -> LastScan | None:
    row = connection.execute(select(*graph_scans.c[LastScan._fields]).where(graph_scans.c.site_id == site_id)).first()
    return LastScan(*row) if row else None


def last_state(connection: Connection, site_id: int) -> tuple[str, float] | None:
    query = select(graph_scans.c.scanned_state, graph_scans.c.scanned_at).where(graph_scans.c.site_id == site_id)
    row = connection.execute(query).first()
    return (row[0], row[1]) if row else None


def save_scan(connection: Connection, site_id: int, at: float, state: str, summary: dict[str, Any]) -> None:
    _SAVE_SCAN.many(connection, [(site_id, at, state, orjson.dumps(summary).decode())])


def save_game(
    connection: Connection, site_id: int, at: float, reviews: int, game: dict[str, Any] | None, refusal: str | None
) -> None:
    values = {"played_at": at, "played_reviews": reviews, "game": game, "game_refusal": refusal}
    connection.execute(update(graph_scans).where(graph_scans.c.site_id == site_id).values(values))

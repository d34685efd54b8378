"""A site's last graph scan and last game."""

from collections.abc import Sequence
from typing import Any

import orjson
from sqlalchemy import Connection, select, update

from chaffwall.store.engine.dialects import Upsert
from chaffwall.store.tables import graph_scans

_SAVE_SCAN = Upsert(graph_scans, "scanned_at", "scanned_state", "summary")


def read(connection: Connection, site_id: int, *columns: str) -> Sequence[Any]:
    """These columns of `graph_scans`; all `None` before the first scan."""
    row = connection.execute(select(*graph_scans.c[columns]).where(graph_scans.c.site_id == site_id)).first()
    return row or [None] * len(columns)


def save_scan(connection: Connection, site_id: int, at: float, state: str, summary: dict[str, Any]) -> None:
    _SAVE_SCAN.many(connection, [(site_id, at, state, orjson.dumps(summary).decode())])


def save_game(
    connection: Connection, site_id: int, at: float, reviews: int, game: dict[str, Any] | None, refusal: str | None
) -> None:
    values = {"played_at": at, "played_reviews": reviews, "game": game, "game_refusal": refusal}
    connection.execute(update(graph_scans).where(graph_scans.c.site_id == site_id).values(values))

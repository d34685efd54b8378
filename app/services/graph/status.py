"""When a site's graph is scanned, and what the last scan and the last game found."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection

from chaffwall.classifiers.durations import DAY
from chaffwall.services.access.sites import SiteSettings
from chaffwall.services.operations import jobs
from chaffwall.store import labels
from chaffwall.store.access import sites
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.graph import last_scan
from chaffwall.store.submissions import tallies
from chaffwall.store.tables import Job

SCAN_JOB = "graph-scan"
STALE_SECONDS = DAY  # a product's usual pace changes even when nothing arrives


@dataclass(frozen=True)
class GraphStatus:
    """`game` has the shape that `chaffwall graph game --json` prints. If there is none, `game_refusal` may say why."""

    scanned_at: datetime | None
    scan: dict[str, Any] | None
    played_at: datetime | None
    game: dict[str, Any] | None
    game_refusal: str | None


def request_scan(db: Database, site: Site, actor: str, *, replay_game: bool = False) -> Job:
    return jobs.request(db, site, SCAN_JOB, actor, {"replay_game": True} if replay_game else None)


def get(db: Database, site: Site) -> GraphStatus:
    with db.read() as connection:
        scanned, summary, played, game, refusal = last_scan.read(
            connection, site.id, "scanned_at", "summary", "played_at", "game", "game_refusal"
        )
    scanned, played = (at and datetime.fromtimestamp(at, UTC) for at in (scanned, played))
    return GraphStatus(scanned, summary, played, game, refusal)


def weights_of(db: Database, site: Site) -> dict[str, float] | None:
    """The detectors' weights from the last game, if one has been played."""
    game = get(db, site).game
    return game["weights"] if game else None


def present_state(connection: Connection, site: Site) -> str:
    """Changes when reviews come or go, and when labels or settings do. Empty for a site without reviews."""
    reviews = tallies.totals(connection, site.id, "kind").get(("review",))
    if not reviews:
        return ""
    settings = SiteSettings(**sites.setup(connection, site.id).settings)
    return f"{reviews} {labels.last_number(connection, site.id)} {settings.look_rate} {settings.watch_only}"


def scan_is_due(connection: Connection, site: Site) -> bool:
    state = present_state(connection, site)
    scanned_state, scanned_at = last_scan.read(connection, site.id, "scanned_state", "scanned_at")
    return state != (scanned_state or "") or (bool(state) and time.time() - scanned_at > STALE_SECONDS)

"""Each site's figures for monitoring. They come from the database, so every node gives the same."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from chaffwall.classifiers.durations import DAY
from chaffwall.store import jobs, models
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.submissions import tallies


class Gauge(NamedTuple):
    name: str
    meaning: str
    labels: tuple[str, ...]
    values: dict[tuple[str, ...], float]


def read(db: Database, sites: Sequence[Site]) -> list[Gauge]:
    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(name, meaning, ("site", *labels), defaultdict(float))

    stored = gauge("submissions", "Stored submissions, by first verdict and present label.", "kind", "verdict", "label")
    held = gauge("queue_length", "Submissions that wait for a moderator.")
    recent = gauge("jobs", "Jobs that wait, run, or were asked for in the last day.", "kind", "state")
    waited = gauge("job_wait_seconds", "The age of the oldest job that waits for a worker.")
    trained = gauge("last_training_timestamp_seconds", "When the site was last retrained.")
    now = time.time()
    with db.read() as connection:
        for site in sites:
            held.values[site.name,] = waited.values[site.name,] = 0
            counts = tallies.totals(connection, site.id, "kind", "judged", "label", "folder")
            for (kind, verdict, label, folder), total in counts.items():
                stored.values[site.name, kind, verdict, label or "none"] += total
                held.values[site.name,] += total if folder == "queue" else 0
            for kind, state, total, oldest in jobs.census(connection, site.id, since=now - DAY):
                recent.values[site.name, kind, state] = total
                if state == "queued":
                    waited.values[site.name,] = max(waited.values[site.name,], now - oldest)
            for training in models.latest(connection, site.id, 1):
                trained.values[site.name,] = training.created_at
    return [stored, held, recent, waited, trained]

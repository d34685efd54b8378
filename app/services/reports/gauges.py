"""Each site's figures for monitoring. They come from the database, so every node gives the same."""

import time
from collections.abc import Sequence

from prometheus_client.core import GaugeMetricFamily

from chaffwall.classifiers.durations import DAY
from chaffwall.services.reports import stalls
from chaffwall.store import jobs, models
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.submissions import tallies


def read(db: Database, sites: Sequence[Site]) -> list[GaugeMetricFamily]:
    def gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
        return GaugeMetricFamily(f"chaffwall_{name}", meaning, labels=("site", *labels))

    stored = gauge("submissions", "Stored submissions, by first verdict and present label.", "kind", "verdict", "label")
    held = gauge("queue_length", "Submissions that wait for a moderator.")
    recent = gauge("jobs", "Jobs that wait, run, or were asked for in the last day.", "kind", "state")
    waited = gauge("job_wait_seconds", "The age of the oldest job that waits for a worker.")
    ran = gauge("job_run_seconds", "The age of the oldest job that a worker is running.")
    unindexed = gauge("search_lag_seconds", "The age of the oldest submission that is not in the search index.")
    trained = gauge("last_training_timestamp_seconds", "When the site was last retrained.")
    now = time.time()
    with db.read() as connection:
        for site in sites:
            held.add_metric([site.name], tallies.total(connection, site.id, folder="queue"))
            for (kind, verdict, label), total in tallies.totals(connection, site.id, "kind", "judged", "label").items():
                stored.add_metric([site.name, kind, verdict, label or "none"], total)
            for family, seconds in zip((unindexed, waited, ran), stalls.delays(connection, site.id), strict=True):
                family.add_metric([site.name], seconds)
            for kind, state, total in jobs.census(connection, site.id, since=now - DAY):
                recent.add_metric([site.name, kind, state], total)
            for training in models.latest(connection, site.id, 1):
                trained.add_metric([site.name], training.created_at)
    return [stored, held, recent, waited, ran, unindexed, trained]

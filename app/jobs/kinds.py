"""What a worker does: jobs, each in a process of its own, and light chores on threads."""

from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.services import models, privacy, scans, search, sessions, uploads, webhooks_delivery
from chaffwall.settings import Settings
from chaffwall.store.database import Database
from chaffwall.store.sites import Site


class Schedule(NamedTuple):
    seconds: Callable[[Settings], float]
    is_due: Callable[[Connection, Site], bool]


class Chore(NamedTuple):
    """Runs on every worker, so it must be safe to run in several places at once."""

    run: Callable[[Database, Settings], object]
    seconds: float


# Named, not imported: only the child process should load scikit-learn. Each takes a `Work` and returns the result.
JOBS = {
    "import": "chaffwall.services.imports:import_upload",
    "retrain": "chaffwall.services.training:retrain_site",
    scans.JOB: "chaffwall.services.scanning:scan_site",
}
SPREAD = {"retrain", scans.JOB}  # over a cluster, if there is one
SCHEDULES = {
    "retrain": Schedule(lambda settings: settings.retrain_seconds, models.retraining_is_due),
    scans.JOB: Schedule(lambda settings: settings.scan_seconds, scans.scan_is_due),
}
CHORES: list[Chore] = [
    Chore(search.index_gently, search.CHORE_SECONDS),
    Chore(sessions.drop_expired, 3600),
    Chore(uploads.sweep, 60),
    Chore(privacy.blank_old_addresses, 60),
    Chore(models.replace_unusable, 3600),
    Chore(webhooks_delivery.send_due, 0.5),
    Chore(webhooks_delivery.prune, 600),
]

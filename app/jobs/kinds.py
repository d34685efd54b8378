"""What a worker does: jobs, each in a process of its own, and light chores on threads."""

from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.services.access import sessions
from chaffwall.services.decisions import making
from chaffwall.services.digests import sending as digests
from chaffwall.services.forms import tokens
from chaffwall.services.graph import status
from chaffwall.services.learning import models
from chaffwall.services.moderating import search
from chaffwall.services.operations import leftovers, privacy, purging, renewal
from chaffwall.services.transfer import uploads
from chaffwall.services.webhooks import endpoints, sending
from chaffwall.settings import Settings
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database


class Schedule(NamedTuple):
    seconds: Callable[[Settings], float]
    is_due: Callable[[Connection, Site], bool]


class Chore(NamedTuple):
    """Runs on every worker, so it must be safe to run in several places at once."""

    run: Callable[[Database, Settings], object]
    seconds: float


# Named, not imported: only the child process should load scikit-learn. Each takes a `Work` and returns the result.
JOBS = {
    uploads.JOB: "chaffwall.services.transfer.imports:import_upload",
    uploads.PREVIEW_JOB: "chaffwall.services.transfer.imports:preview_upload",
    "retrain": "chaffwall.services.learning.training:retrain_site",
    status.SCAN_JOB: "chaffwall.services.graph.scan_job:scan_site",
    purging.JOB: "chaffwall.services.operations.purging:purge_rest",
    renewal.JOB: "chaffwall.services.operations.renewal:renew_site",
}
SPREAD = {"retrain", status.SCAN_JOB}  # over a cluster, if there is one
SCHEDULES = {
    "retrain": Schedule(lambda settings: settings.retrain_seconds, models.retraining_is_due),
    status.SCAN_JOB: Schedule(lambda settings: settings.scan_seconds, status.scan_is_due),
    renewal.JOB: Schedule(lambda _: 10, renewal.is_due),
}
CHORES: list[Chore] = [
    Chore(search.index_gently, search.CHORE_SECONDS),
    Chore(making.finish_all, 2),
    Chore(sessions.drop_expired, 3600),
    Chore(leftovers.sweep, 60),
    Chore(leftovers.scrub, 3600),
    Chore(privacy.blank_old_addresses, 60),
    Chore(purging.keep_retention, 600),
    Chore(models.replace_unusable, 3600),
    Chore(sending.send_due, 0.5),
    Chore(endpoints.prune, 600),
    Chore(digests.send_due, digests.CHORE_SECONDS),
    Chore(tokens.forget_expired, 3600),
]

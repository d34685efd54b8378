"""A site's recent weeks at a glance, from its tallies."""

import time
from collections import Counter
from typing import Any, NamedTuple, get_args

from chaffwall.classifiers.durations import DAY
from chaffwall.domain import Verdict
from chaffwall.services.reports import stats
from chaffwall.store import submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.submissions import Filter, tallies

_MOST_BARS = 60


class Period(NamedTuple):
    first_day: int
    verdicts: tuple[int, ...]  # ham, hold, spam


class SiteOverview(NamedTuple):
    is_empty: bool
    summary: dict[str, Any]
    days_a_period: int
    periods: list[Period]
    waiting: int
    waiting_since: float | None


def of_site(db: Database, site: Site, days: int) -> SiteOverview:
    first = int(time.time() // DAY) - days + 1
    with db.read() as connection:
        by_day = Counter(tallies.totals(connection, site.id, "day", "judged", since_day=first))
        by_day.subtract(tallies.totals(connection, site.id, "day", "judged", since_day=first, folder="superseded"))
        waiting = tallies.total(connection, site.id, folder="queue")
        queue = Filter(folder="queue")
        oldest, _ = submissions.page(connection, site.id, queue, cursor=None, limit=1, oldest_first=True)
        is_empty = not (oldest or submissions.page(connection, site.id, Filter(), cursor=None, limit=1)[0])
    step = 1 if days <= _MOST_BARS else 7
    periods = [
        Period(start, tuple(sum(by_day[start + n, verdict] for n in range(step)) for verdict in get_args(Verdict)))
        for start in range(first, first + days, step)
    ]
    since = (oldest[0].created_at or oldest[0].received_at) if oldest else None
    return SiteOverview(is_empty, stats.summary(db, site, since_day=first), step, periods, waiting, since)

"""How much longer each console page takes on a large site than on one of a thousand submissions.

The submissions are simulated. A thousand are judged, labelled and scanned. The large site holds SQL copies of them
spread over a year, under other accounts, pages and campaigns, so it has more of these and not larger ones.
"""

import statistics
import time
from contextlib import ExitStack
from urllib.parse import urlencode

from pydantic import SecretStr
from sqlalchemy import Integer, Text, bindparam, case, cast, delete, func, insert, select
from starlette.testclient import TestClient

from benchmarks.rig.bench import Bench
from benchmarks.rig.service import installation
from chaffwall.classifiers.durations import DAY
from chaffwall.demo import filling
from chaffwall.main import create_app
from chaffwall.services.access import keys, sites, users
from chaffwall.services.graph import rings, scan_job
from chaffwall.services.moderating import search
from chaffwall.services.operations.jobs import Work
from chaffwall.services.operations.startup import open_database
from chaffwall.settings import Settings
from chaffwall.store import tables
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.submissions import Filter

_REPEATS = 15
_PASSWORD = "a password for the benchmark"
_S = tables.submissions.c


def multiply(db: Database, site: Site, rows: int) -> None:
    with db.read() as connection:
        last, seeds = connection.execute(select(func.max(_S.seq), func.count())).one()
    tag, days = bindparam("tag", type_=Text), bindparam("days", type_=Integer)
    renamed = ("id", "identity", "account", "author_id", "target_id", "campaign")
    values = {column.name: tag + column if column.name in renamed else column for column in _S if column.name != "seq"}
    now = time.time()
    earlier = _S.created_at - days * DAY
    values["created_at"] = case((earlier < now - 365 * DAY, earlier + 365 * DAY), else_=earlier)
    copy = insert(tables.submissions).from_select(
        list(values), select(*values.values()).where(_S.site_id == site.id, _S.seq <= last).order_by(_S.seq)
    )
    for number in range(1, round(rows / seeds)):
        with db.write(site.id) as connection:
            connection.execute(copy, {"tag": f"{number:04d}-", "days": number * 101 % 365})
    keys_of_tally = {
        "site_id": _S.site_id,
        "day": cast(func.floor(_S.created_at / DAY), Integer),
        "kind": _S.kind,
        "star": cast(func.coalesce(_S.rating, 0), Integer),
        "judged": _S.judged,
        "label": func.coalesce(_S.label, ""),
        "folder": _S.folder,
        "sampled": _S.sampled,
    }
    each = select(*(value.label(name) for name, value in keys_of_tally.items())).subquery()
    with db.write(site.id) as connection:
        connection.execute(delete(tables.tallies))
        counted = select(each, func.count()).group_by(*each.c)
        connection.execute(insert(tables.tallies).from_select([*keys_of_tally, "total"], counted))


def build(settings: Settings, rows: int) -> dict[str, str]:
    """Fills the database, and returns the address of each page to time."""
    db = open_database(settings)
    site = sites.named(db, sites.DEFAULT_SITE)
    users.add(db, keys.Caller(site, "admin", "benchmark", every_site=True), "benchmark", _PASSWORD, "owner")
    filling.fill(db, site, reviews=470, comments=400)
    scan_job.scan_site(Work(db, settings, site, "benchmark"))
    ring = rings.page(db, site, limit=1)[0][0]
    [row], _ = search.page(db, site, Filter(folder="queue"), "", cursor=None, limit=1)
    multiply(db, site, rows)
    while search.index_step(db, site.id, rows=4_000, characters=4_000_000):
        pass
    if not db.file:
        with db.read() as connection:
            connection.exec_driver_sql("VACUUM ANALYZE")  # as autovacuum would have by then
    db.close()

    def searching(words: str, folder: str = "all") -> str:
        return f"queue?{urlencode({'folder': folder, 'q': words})}"

    plain = ("queue", "rings", "products", "models", "models/threshold", "models/suspects", "models/game", "try")
    return {
        "overview": "",
        "overview of a year": "?days=364",
        **{path: path for path in plain},
        "spam": "queue?folder=spam",
        "published": "queue?folder=published",
        "published reviews": "queue?folder=published&kind=review",
        "a filter that nothing passes": "queue?folder=published&label=spam",
        "submission": f"submissions/{row.id}",
        "ring": f"rings/{ring.id}",
        "product": f"product?{urlencode({'id': ring.products[0].target_id})}",
        "account": f"account?{urlencode({'id': ring.members[0].account})}",
        "settings": "settings",
        "search: a common word": searching("the"),
        "search: two words": searching("the bought"),
        "search: in the queue": searching("the", "queue"),
        "search: in spam": searching("the", "spam"),
        "search: a word that is nowhere": searching("zyzzyva"),
        "search: common words that never meet": searching("bought post"),
    }


def console(bench: Bench, backend: str) -> None:
    """The console's pages and searches on the largest site, against one of a thousand submissions."""
    with ExitStack() as stack:
        sides = []
        for size in (1_000, bench.largest):
            site = stack.enter_context(installation(bench.scratch / f"console-{size}", backend))
            url = site.variables["CHAFFWALL_DATABASE_URL"]
            settings = Settings(data_dir=site.folder / "data", database_url=SecretStr(url) if url else None)
            pages = build(settings, size)
            client = stack.enter_context(TestClient(create_app(settings)))
            client.post("/console/sign-in", data={"name": "benchmark", "password": _PASSWORD}).raise_for_status()
            sides.append((client, pages))
        for name in pages:
            times: list[list[float]] = [[], []]
            for _ in range(_REPEATS):  # in turns, so that a busy machine slows both alike
                for (client, paths), taken in zip(sides, times, strict=True):
                    started = time.perf_counter()
                    client.get(f"/console/sites/default/{paths[name]}", follow_redirects=False).raise_for_status()
                    taken.append(1000 * (time.perf_counter() - started))
            small, large = map(statistics.median, times)
            bench.report(name, large, small, "ms", most=3)

"""How much longer each console page takes on a large site than on one of a thousand submissions.

    python -m benchmarks.console [--rows 1000000] [--postgres URL]

The submissions are simulated. A thousand are judged, labelled and scanned. The large site holds SQL copies of them
spread over a year, under other accounts, pages and campaigns, so it has more of these and not larger ones.
"""

import argparse
import statistics
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlencode

import psycopg
from pydantic import SecretStr
from sqlalchemy import Integer, Text, bindparam, case, cast, delete, func, insert, make_url, select
from starlette.testclient import TestClient

from app.main import create_app
from app.services import demo, keys, rings, scanning, search, sites, users
from app.services.jobs import Work
from app.services.startup import open_database
from app.settings import Settings
from app.store import schema
from app.store.database import Database
from app.store.sites import Site
from app.store.submissions import Filter

TARGET = 3.0
_PASSWORD = "a password for the benchmark"
_DAY = 86_400
_S = schema.submissions.c


@contextmanager
def fresh_settings(postgres: str | None) -> Iterator[Settings]:
    with tempfile.TemporaryDirectory(prefix="chaffwall-benchmark-") as folder:
        if postgres is None:
            yield Settings(data_dir=Path(folder), database_url=None)
            return
        name = f"chaffwall_benchmark_{uuid.uuid4().hex}"
        with psycopg.connect(postgres, autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
            try:
                url = make_url(postgres).set(database=name).render_as_string(hide_password=False)
                yield Settings(data_dir=Path(folder), database_url=SecretStr(url))
            finally:
                admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def multiply(db: Database, site: Site, rows: int) -> None:
    with db.read() as connection:
        last, seeds = connection.execute(select(func.max(_S.seq), func.count())).one()
    tag, days = bindparam("tag", type_=Text), bindparam("days", type_=Integer)
    renamed = ("id", "identity", "account", "author_id", "target_id", "campaign")
    values = {column.name: tag + column if column.name in renamed else column for column in _S if column.name != "seq"}
    now = time.time()
    earlier = _S.created_at - days * _DAY
    values["created_at"] = case((earlier < now - 365 * _DAY, earlier + 365 * _DAY), else_=earlier)
    copy = insert(schema.submissions).from_select(
        list(values), select(*values.values()).where(_S.seq <= last).order_by(_S.seq)
    )
    for number in range(1, round(rows / seeds)):
        with db.write(site.id) as connection:
            connection.execute(copy, {"tag": f"{number:04d}-", "days": number * 101 % 365})
    keys_of_tally = {
        "site_id": _S.site_id,
        "day": cast(func.floor(_S.created_at / _DAY), Integer),
        "kind": _S.kind,
        "star": cast(func.coalesce(_S.rating, 0), Integer),
        "judged": _S.judged,
        "label": func.coalesce(_S.label, ""),
        "folder": _S.folder,
        "sampled": _S.sampled,
    }
    each = select(*(value.label(name) for name, value in keys_of_tally.items())).subquery()
    with db.write(site.id) as connection:
        connection.execute(delete(schema.tallies))
        counted = select(each, func.count()).group_by(*each.c)
        connection.execute(insert(schema.tallies).from_select([*keys_of_tally, "total"], counted))


def build(settings: Settings, rows: int) -> dict[str, str]:
    """Fills the database, and returns the address of each page to time."""
    db = open_database(settings)
    site = sites.named(db, sites.DEFAULT_SITE)
    users.add_owner(db, keys.Caller(site, "admin", "benchmark", every_site=True), "benchmark", _PASSWORD)
    demo.fill(db, site, reviews=470, comments=400)
    scanning.scan_site(Work(db, settings, site, "benchmark"))
    ring = rings.page(db, site, limit=1)[0][0]
    [row], _ = search.page(db, site, Filter(folder="queue"), "", cursor=None, limit=1)
    multiply(db, site, rows)
    started = time.perf_counter()
    while search.index_step(db, site.id, rows=4_000, characters=4_000_000):
        pass
    print(f"Indexed about {rows:,} submissions in {time.perf_counter() - started:.1f} s.", flush=True)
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


def compare(postgres: str | None, rows: int, repeats: int) -> bool:
    with ExitStack() as stack:
        sides = []
        for size in (1_000, rows):
            settings = stack.enter_context(fresh_settings(postgres))
            pages = build(settings, size)
            client = stack.enter_context(TestClient(create_app(settings)))
            client.post("/console/sign-in", data={"name": "benchmark", "password": _PASSWORD}).raise_for_status()
            sides.append((client, pages))
        print(f"\n{'PostgreSQL' if postgres else 'SQLite':<40}{'1,000':>10}{rows:>12,}{'ratio':>8}")
        ratios = []
        for name in pages:
            times: list[list[float]] = [[], []]
            for _ in range(repeats):  # in turns, so that a busy machine slows both alike
                for (client, paths), taken in zip(sides, times, strict=True):
                    started = time.perf_counter()
                    client.get(f"/console/sites/default/{paths[name]}", follow_redirects=False).raise_for_status()
                    taken.append(1000 * (time.perf_counter() - started))
            small, large = map(statistics.median, times)
            ratios.append(large / small)
            print(f"{name:<40}{small:>7.1f} ms{large:>9.1f} ms{ratios[-1]:>8.2f}", flush=True)
    print(f"The worst ratio is {max(ratios):.2f}; the target is at most {TARGET:g}.\n")
    return max(ratios) <= TARGET


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--postgres", metavar="URL", help="Also measure on this server, in databases made for the run.")
    parser.add_argument("--repeats", type=int, default=15)
    arguments = parser.parse_args()
    met = [compare(server, arguments.rows, arguments.repeats) for server in dict.fromkeys([None, arguments.postgres])]
    raise SystemExit(not all(met))


if __name__ == "__main__":
    main()

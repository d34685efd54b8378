"""The databases of the soak, and what must be true of one at any moment."""

import gzip
import shutil
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import psycopg
from alembic import command
from alembic.config import Config
from pydantic import SecretStr
from sqlalchemy import MetaData, create_engine, func, make_url, select

from chaffwall.settings import Settings
from chaffwall.store import labels, tables
from chaffwall.store.engine import snapshots
from chaffwall.store.engine.database import EVERY_SITE, Database
from chaffwall.store.submissions import tallies

RELEASED = Path(__file__).parents[2] / "tests/system/stored/0.1.0.db.gz"
RELEASED_SCHEMA = "0006"
SITE_ID = 1


class Row(NamedTuple):
    id: str
    account: str | None
    label: str | None
    folder: str


def require(is_true: object, what: str) -> None:
    if not is_true:
        raise AssertionError(what)


@contextmanager
def empty_store(folder: Path, postgres: str | None) -> Iterator[Settings]:
    folder.mkdir()
    try:
        if postgres is None:
            yield Settings(data_dir=folder, database_url=None)
            return
        name = f"chaffwall_soak_{uuid.uuid4().hex}"
        _administer(postgres, f"CREATE DATABASE {name}")
        try:
            url = make_url(postgres).set(database=name).render_as_string(hide_password=False)
            yield Settings(data_dir=folder, database_url=SecretStr(url))
        finally:
            _administer(postgres, f"DROP DATABASE {name} WITH (FORCE)")
    finally:
        shutil.rmtree(folder)


def _administer(postgres: str, statement: str) -> None:
    """On a connection of its own, so that none is open at a fork."""
    with psycopg.connect(postgres, autocommit=True) as admin:
        admin.execute(statement.encode())


def fill_as_released(settings: Settings) -> None:
    """With the database that the release wrote. For PostgreSQL, its rows are copied into the release's schema."""
    file = settings.data_dir / "chaffwall.db"
    file.write_bytes(gzip.decompress(RELEASED.read_bytes()))
    if not settings.database_url:
        return
    source, schema = create_engine(f"sqlite:///{file}"), MetaData()
    with closing(Database(settings.url)) as db, db.write(EVERY_SITE) as target, target.begin(), source.connect() as old:
        config = Config(attributes={"connection": target})
        config.set_main_option("script_location", str(files("chaffwall.migrations")))
        command.upgrade(config, RELEASED_SCHEMA)
        schema.reflect(old)
        for table in schema.sorted_tables:
            if table.name != "alembic_version" and (rows := old.execute(select(table)).mappings().all()):
                target.execute(table.insert(), [dict(row) for row in rows])
                for name in {"seq", "id"} & {
                    column.name for column in table.primary_key if column.type.python_type is int
                }:
                    sequence = func.pg_get_serial_sequence(table.name, name)
                    target.execute(select(func.setval(sequence, max(row[name] for row in rows))))
    source.dispose()
    file.unlink()


def wait_until_unused(settings: Settings) -> None:
    """PostgreSQL may still be committing for a client that is dead."""
    if settings.database_url:
        with closing(Database(settings.url)) as db:
            while snapshots.is_in_use(db):
                time.sleep(0.01)


def checked_rows(db: Database) -> dict[str, Row]:
    """The first site's rows by `external_id` and version, once all that is derived from them agrees."""
    stored, account = tables.submissions.c, tables.accounts.c
    wanted = stored["id", "account", "label", "folder", "external_id", "kind", "judged", "identity", "version"]
    with db.read() as connection:
        rows = connection.execute(select(*wanted).where(stored.site_id == SITE_ID)).all()
        tallied = tallies.totals(connection, SITE_ID, "kind", "judged", "label", "folder")
        records = connection.execute(select(account.account, account.spam, account.ham).filter_by(site_id=SITE_ID))
        recorded = {
            (name, label): n for name, *both in records for label, n in zip(("spam", "ham"), both, strict=True) if n
        }
        log = sorted(map(tables.LabelEvent._make, connection.execute(select(tables.labels).filter_by(site_id=SITE_ID))))
        if db.file:
            require(connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok", "The file is damaged.")
    counted = Counter((row.kind, row.judged, row.label or "", row.folder) for row in rows if row.folder != "purged")
    require(tallied == counted, "The counts differ from the rows.")
    require(
        recorded == Counter((row.account, row.label) for row in rows if row.account and row.label),
        "An account's counts differ from its rows.",
    )
    logged = {name: event.label for (subject, name), event in labels.standing(log).items() if subject == "submission"}
    require(logged == {row.id: row.label for row in rows if row.label}, "The labels differ from their log.")
    by_name = {f"{row.external_id or row.id}{'+' * (row.version - 1)}": Row(*row[:4]) for row in rows}
    require(len(by_name) == len(rows), "A submission is stored twice.")
    return by_name

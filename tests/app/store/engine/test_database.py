import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select

import chaffwall.main  # noqa: F401  (defines every feature's tables)
from chaffwall.domain import Record
from chaffwall.errors import Refusal
from chaffwall.services.operations.startup import open_database
from chaffwall.services.verdicts.pipeline import Offer, Pipeline
from chaffwall.store import tables
from chaffwall.store.access import sites
from chaffwall.store.engine.database import Database
from chaffwall.store.graph import activity
from tests.support import sqlite_only


def test_the_migrations_build_the_schema(db):
    def ours(_, name, kind, reflected, counterpart):
        return kind != "table" or name in tables.metadata.tables

    with db.read() as connection:
        context = MigrationContext.configure(connection, opts={"include_object": ours})
        assert compare_metadata(context, tables.metadata) == []


def test_a_failed_transaction_leaves_nothing(db):
    with pytest.raises(ZeroDivisionError), db.write(0) as connection:
        sites.create(connection, "shop")
        raise ZeroDivisionError

    with db.read() as connection:
        assert sites.named(connection, "shop") is None


def test_workers_that_race_store_each_submission_once_and_lose_no_activity(settings, db, site):
    def work(worker):
        moderation = Pipeline(open_database(settings))
        records = [Record(external_id=str(n), target_id="kettle", author_id=str(n), rating=3) for n in range(30)]
        shuffled = records[worker:] + records[:worker]
        return {o.submission.id for record in shuffled for o in moderation.judge([Offer(site, [record])])[0]}

    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(work, range(3)))

    assert answers[0] == answers[1] == answers[2]
    with db.read() as connection:
        assert connection.scalar(select(func.count()).select_from(tables.submissions)) == 30
        assert activity.load(connection, site.id, [], ["kettle"]).products["kettle"].reviews == 30


@sqlite_only
def test_a_write_keeps_other_processes_from_writing_or_checkpointing(db):
    attempt = "import fcntl, sys; fcntl.flock(open(sys.argv[1]), fcntl.LOCK_EX | fcntl.LOCK_NB)"

    def lock_is_free():
        return subprocess.run([sys.executable, "-c", attempt, f"{db.file}.lock"], capture_output=True).returncode == 0

    with db.write(0) as connection:
        assert not lock_is_free()
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2
    assert lock_is_free()


def test_a_database_from_a_newer_release_is_left_alone(settings, db):
    with db.write(0) as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(Refusal, match="newer"):
        open_database(settings)


@pytest.mark.parametrize("url", ["mysql://user:secret@host/name", "secret", "sqlite://"])
def test_an_unusable_url_is_refused_without_showing_it(url):
    with pytest.raises(Refusal, match="must look like") as refusal:
        Database(url)
    assert "secret" not in str(refusal.value)

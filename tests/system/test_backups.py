import json
import stat
from contextlib import closing

import pytest

from chaffwall.errors import Conflict, NotFound, Refusal
from chaffwall.services.operations.startup import open_database
from chaffwall.settings import Settings
from chaffwall.store.engine import copying
from chaffwall.store.tables import metadata
from tests.support import chaffwall, sqlite_only
from tests.system.stored_formats import FIXTURES, contents, unpacked
from tests.system.traffic import Traffic


def point_at(monkeypatch, folder, url=""):
    monkeypatch.setenv("CHAFFWALL_DATA_DIR", str(folder))
    monkeypatch.setenv("CHAFFWALL_DATABASE_URL", url)


def everything():
    with closing(open_database(Settings())) as db:
        found = contents(db)
    return found | {"audit": [row for row in found["audit"] if row["action"] != "restore"]}


def test_a_backup_taken_under_load_restores_what_was_acknowledged_before_it(serve, tmp_path, monkeypatch):
    backup = tmp_path / "backup.db"
    with Traffic(serve().url) as traffic:
        traffic.wait_for_more(50)
        before = dict(traffic.submissions), dict(traffic.labels)
        chaffwall("backup", backup)
        traffic.wait_for_more()
        with pytest.raises(Conflict, match="in use"):
            chaffwall("restore", backup, "--replace")

    point_at(monkeypatch, tmp_path / "restored")
    chaffwall("restore", backup)

    assert set(traffic.statuses) == {200, 201}
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    traffic.submissions, traffic.labels = before
    with closing(open_database(Settings())) as db:
        traffic.assert_stored_once(db)


@sqlite_only
def test_every_table_survives_a_move_to_postgresql_and_back(environment, empty_postgres_url, tmp_path, monkeypatch):
    chaffwall("restore", unpacked(FIXTURES[-1], tmp_path))
    with closing(open_database(Settings())) as db, db.read() as connection:
        highest = connection.exec_driver_sql("SELECT seq FROM sqlite_sequence WHERE name = 'submissions'").scalar()
    original = everything()

    point_at(monkeypatch, tmp_path / "data", empty_postgres_url)
    moved = json.loads(chaffwall("restore", tmp_path / "data/chaffwall.db", "--json").stdout)
    assert everything() == original
    assert moved["rows"].keys() == {table.name for table in metadata.sorted_tables}

    chaffwall("backup", tmp_path / "from-postgresql.db")
    (tmp_path / "new.jsonl").write_text('{"content": "After the move"}\n')
    chaffwall("import", tmp_path / "new.jsonl")
    chaffwall("sites", "add", "after-the-move")
    assert max(row["seq"] for row in everything()["submissions"]) == highest + 1

    point_at(monkeypatch, tmp_path / "back")
    chaffwall("restore", tmp_path / "from-postgresql.db")
    assert everything() == original


def test_a_restore_that_is_refused_or_fails_changes_nothing(environment, tmp_path, monkeypatch):
    backup, cut, other = tmp_path / "backup.db", tmp_path / "cut.db", tmp_path / "other.db"
    chaffwall("backup", backup)
    cut.write_bytes(backup.read_bytes()[:-10_000])
    other.write_text("content,label\n")
    chaffwall("keys", "add", "submit")
    before = everything()

    with pytest.raises(Conflict, match="--replace"):
        chaffwall("restore", backup)
    for bad in (cut, other):
        with pytest.raises(Refusal, match="not a whole Chaffwall"):
            chaffwall("restore", bad, "--replace")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(copying, "_set_counter", lambda *_: 1 / 0)
        chaffwall("restore", backup, "--replace")
    assert everything() == before

    chaffwall("restore", backup, "--replace")
    assert everything()["keys"] == []


@sqlite_only
def test_a_backup_overwrites_nothing_unasked_and_is_never_of_nothing(db, tmp_path, monkeypatch):
    backup = tmp_path / "backup.db"
    backup.write_text("Yesterday's")

    with pytest.raises(Conflict, match="exists"):
        chaffwall("backup", backup)
    with pytest.raises(Refusal, match="the database itself"):
        chaffwall("backup", db.file, "--replace")
    with pytest.raises(Refusal, match="Cannot write in"):
        chaffwall("backup", tmp_path / "nowhere/backup.db")
    point_at(monkeypatch, tmp_path / "mistyped")
    with pytest.raises(NotFound, match="no data folder"):
        chaffwall("backup", backup, "--replace")
    with pytest.raises(Conflict, match="in use"):
        chaffwall("restore", db.file)
    assert backup.read_text() == "Yesterday's"

from chaffwall.store.engine.database import Database
from tests.support import chaffwall


def test_a_command_says_which_database_it_made_or_opened(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "chaffwall-data" / "chaffwall.db"

    first, second = chaffwall("keys", "add", "submit"), chaffwall("keys", "list")

    assert f"Made a new database: {file}\n" in first.stderr and "set CHAFFWALL_DATA_DIR" in first.stderr
    assert first.stdout.startswith("cw_") and second.stderr == f"Database: {file}\n"


def test_a_databases_password_is_never_said():
    db = Database("postgresql://ada:hunter2@db.example:5433/spam?password=hunter3")  # it is not connected to

    assert db.place == "postgresql://ada@db.example:5433/spam"

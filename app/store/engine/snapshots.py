"""Whole SQLite files: a consistent copy of one, whether it is sound, and whether a database is in use."""

import sqlite3
from contextlib import closing
from pathlib import Path

from chaffwall.errors import Refusal
from chaffwall.store.engine.database import APPLICATION, Database

_OTHER_SESSIONS = f"""
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = '{APPLICATION}' AND pid != pg_backend_pid()
"""


def snapshot(source: Path, copy: Path) -> None:
    """One file without free pages, checked once it is written. Writers carry on meanwhile."""
    try:
        with closing(sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro", uri=True, timeout=30)) as connection:
            connection.execute("SELECT version_num FROM alembic_version")
            connection.execute("VACUUM INTO ?", [str(copy)])
        with closing(sqlite3.connect(copy)) as connection:
            [verdict] = connection.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        if error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")):
            raise Refusal(f"{source} cannot be copied to {copy.parent.parent}: {error}.") from None
        verdict = str(error)
    if verdict != "ok":
        raise Refusal(f"{source} is not a whole Chaffwall database or backup ({verdict}).")


def seal(file: Path) -> None:
    """Folds the log in, so that the file stands alone."""
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA journal_mode=DELETE")


def file_is_in_use(file: Path) -> bool:
    if not Path(f"{file.resolve()}-wal").exists():
        return False
    with closing(sqlite3.connect(file, timeout=0)) as connection:
        try:
            connection.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        except sqlite3.DatabaseError as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def is_in_use(db: Database) -> bool:
    """By anything but this object. A server or a worker keeps a connection open for as long as it runs."""
    db.close()
    if db.file:
        return file_is_in_use(db.file)
    with db.read() as connection:
        return bool(connection.exec_driver_sql(_OTHER_SESSIONS).scalar())

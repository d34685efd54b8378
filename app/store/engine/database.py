"""Connections and transactions, on SQLite and PostgreSQL."""

import fcntl
import logging
import os
import sqlite3
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, create_engine, event, exc, make_url

from chaffwall.errors import Refusal, Unavailable

log = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")

EVERY_SITE = 0
"""What to lock for a write that belongs to no one site."""

APPLICATION = "chaffwall"
OLDEST_SQLITE = (3, 35)  # for RETURNING
OLDEST_POSTGRES = 11  # for `SET jit`
_POSTGRES_OPTIONS = {
    "connect_timeout": 3,
    "tcp_user_timeout": 15_000,
    "application_name": APPLICATION,
    "client_encoding": "UTF8",
}
_SQLITE_WAIT_SECONDS = 30
_LOCK_NOT_AVAILABLE = "55P03"
_LOCK_FAMILY = 0x43484146  # keeps our advisory locks apart from another program's
_SESSION_SETUP = {
    "sqlite": (
        "PRAGMA synchronous=FULL",
        "PRAGMA foreign_keys=ON",
        "PRAGMA secure_delete=ON",
        "PRAGMA cache_size=-8000",
        "PRAGMA wal_autocheckpoint=4000",
        "PRAGMA journal_size_limit=67108864",
    ),
    "postgresql": (
        # A write reads after it has its site's lock. A stricter level would show it the time before the lock.
        "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL READ COMMITTED",
        # Every query is written for an index, and a plan cached while a table was tiny would scan it for ever.
        "SET enable_seqscan = off",
        # Sites differ a thousandfold, so going straight to a row must win even where the average site has only a few.
        "SET cpu_tuple_cost = 100",
        "SET max_parallel_workers_per_gather = 0",  # which such costs would start for the smallest query
        "SET jit = off",
    ),
}


class Collision(Unavailable):
    """Another process wrote the same thing first. Trying again will find it."""


class SiteBusy(Unavailable):
    """Another writer has one of these sites, and this one would not wait."""

    def __init__(self) -> None:
        super().__init__("The site is busy with another write. Try again shortly.")


class Database:
    _patience: float | None = None  # how many seconds a write waits for SQLite's lock; None is for ever

    def __init__(self, address: str) -> None:
        url = _parse(address)
        self.file = Path(url.database or "") if url.drivername == "sqlite" else None
        self._file_lock = _FileLock(self.file, self._patience) if self.file else nullcontext()
        self._site_turns: dict[int, threading.Lock] = {}
        self.engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",  # `write` begins transactions itself
            pool_reset_on_return=None,
            pool_use_lifo=True,
            pool_timeout=5,
            hide_parameters=True,  # they hold what users wrote
            connect_args={"timeout": _SQLITE_WAIT_SECONDS} if self.file else _POSTGRES_OPTIONS,
        )
        event.listen(self.engine, "connect", self._set_up)
        self._driver: Any = self.engine.dialect.loaded_dbapi
        read_only = () if self.file else (exc.InternalError, self._driver.InternalError)  # a standby says so
        self._outages: tuple[type[Exception], ...] = (
            exc.OperationalError,
            exc.TimeoutError,
            self._driver.OperationalError,
            *read_only,
        )

    @property
    def place(self) -> str:
        """For people: the file, or the address without the password and the options, which can hold one."""
        url = self.engine.url
        return str(self.file or URL.create("postgresql", url.username, None, url.host, url.port, url.database))

    def _set_up(self, connection: Any, _: object) -> None:
        _require_sqlite() if self.file else _require_postgres(connection)
        for statement in _SESSION_SETUP[self.engine.name]:
            connection.execute(statement)

    def _connect(self) -> AbstractContextManager[Connection]:
        return self.engine.connect()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection outside any transaction. An outage of the database becomes `Unavailable`."""
        try:
            with self._connect() as connection:
                yield connection
        except (exc.IntegrityError, self._driver.IntegrityError) as error:
            raise Collision("Another request changed the same thing at the same moment. Try again.") from error
        except self._outages as error:
            cause = getattr(error, "orig", error)
            if getattr(cause, "sqlstate", None) == _LOCK_NOT_AVAILABLE:
                raise SiteBusy from error
            log.error("The database is unavailable: %s", str(cause).partition("\n")[0])
            if not self.file:
                self.engine.dispose()  # after a restart every pooled connection is dead
            raise Unavailable("The database is unavailable. Try again shortly.") from error

    def ask(self, query: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """One read: the query is called with a connection and these arguments."""
        with self.read() as connection:
            return query(connection, *args, **kwargs)

    @contextmanager
    def write(self, *site_ids: int, patience: float | None = None) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends, and the only one writing to these sites.

        With one writer a site, what the block reads stays true, and a site's rows commit in the order of their numbers.
        On PostgreSQL, a wait of more than `patience` seconds raises `SiteBusy`. SQLite has one lock for all sites.
        """
        with self._file_lock if self.file else self._turns(site_ids, patience), self.read() as connection:
            driver = driver_of(connection)
            try:
                if self.file:
                    driver.execute("BEGIN IMMEDIATE")
                else:
                    locks = (f"SELECT pg_advisory_xact_lock({_LOCK_FAMILY}, {site:d})" for site in sorted(site_ids))
                    limit = [f"SET LOCAL lock_timeout = {patience * 1000:.0f}"] if patience else []
                    driver.execute(";".join(("BEGIN", *limit, *locks)), prepare=False)
                yield connection
                driver.commit()
            except BaseException:
                connection.invalidate() if getattr(driver, "closed", False) else driver.rollback()
                raise

    @contextmanager
    def _turns(self, site_ids: Iterable[int], patience: float | None) -> Iterator[None]:
        """Writers queue here before they take a connection, or those of one locked site would use up the pool."""
        with ExitStack() as stack:
            for site_id in sorted(set(site_ids)):
                turn = self._site_turns.setdefault(site_id, threading.Lock())
                if not turn.acquire(timeout=patience or -1):
                    raise SiteBusy
                stack.callback(turn.release)
            yield

    def exclusive(self) -> AbstractContextManager[object]:
        """Keeps every other writer of a SQLite file out. Nothing on PostgreSQL."""
        return self._file_lock

    def empty_log(self) -> None:
        """SQLite's log keeps old pages, deleted rows included, until they happen to be overwritten."""
        if self.file:
            with self.exclusive(), self.read() as connection:
                connection.exec_driver_sql("PRAGMA busy_timeout=50")  # a backup may be reading: verdicts come first
                try:
                    connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
                finally:
                    connection.exec_driver_sql(f"PRAGMA busy_timeout={_SQLITE_WAIT_SECONDS * 1000}")

    def scrub(self) -> None:
        """Leaves no byte of a deleted row in a SQLite database's files. It reads them whole."""
        if not self.file:
            return
        script = Path(__file__).with_name("scrubbing.py")
        done = subprocess.run([sys.executable, "-IS", script, self.file.resolve()], capture_output=True, text=True)
        if done.returncode:
            log.warning("Deleted rows are still in the database's files. %s", done.stderr.strip().rpartition("\n")[2])

    def close(self) -> None:
        self.engine.dispose()


class ImpatientDatabase(Database):
    """A SQLite file as an event loop may use it: on one connection, and `Unavailable` rather than kept waiting."""

    _patience = 0.025

    def __init__(self, db: Database) -> None:
        super().__init__(db.engine.url.render_as_string())
        self._connection = self.engine.connect()
        self._connection.exec_driver_sql("PRAGMA busy_timeout=0")
        self._connection.exec_driver_sql("PRAGMA cache_size=-16000")  # it does most of a server's writing

    def _connect(self) -> AbstractContextManager[Connection]:
        return nullcontext(self._connection)

    def close(self) -> None:
        self._connection.close()
        super().close()


def driver_of(connection: Connection) -> Any:
    return connection.connection.dbapi_connection


class _FileLock:
    """One writer at a time among all threads and processes.

    SQLite before 3.51.3 can corrupt a WAL database when one connection writes while another checkpoints.
    Checkpoints run inside commits, and every commit holds this lock, so the two never meet.
    """

    def __init__(self, database: Path, patience: float | None) -> None:
        try:
            database.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not database.exists():  # closing a descriptor of an open database would drop SQLite's own locks
                database.touch(mode=0o600)
            lock = os.open(f"{database.resolve()}.lock", os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            raise Refusal(f"Cannot keep data in {database.parent}: {error.strerror}.") from error
        self._file, self._patience = os.fdopen(lock), patience
        self._threads = threading.Lock()

    def __enter__(self) -> None:
        self._threads.acquire()
        try:
            if self._patience is None:
                fcntl.flock(self._file, fcntl.LOCK_EX)
            else:
                self._lock_by(time.monotonic() + self._patience)
        except BaseException:
            self._threads.release()
            raise

    def _lock_by(self, deadline: float) -> None:
        while time.monotonic() < deadline:
            try:
                return fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.0002)
        raise Unavailable("Another process is writing.")

    def __exit__(self, *_: object) -> None:
        fcntl.flock(self._file, fcntl.LOCK_UN)
        self._threads.release()


def _require_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        needed, found = (".".join(map(str, version)) for version in (OLDEST_SQLITE, sqlite3.sqlite_version_info))
        raise Refusal(f"Chaffwall needs SQLite {needed} or later, and this Python has {found}. Or use PostgreSQL.")


def _require_postgres(connection: Any) -> None:
    major, encoding = connection.info.server_version // 10_000, connection.info.parameter_status("server_encoding")
    if major >= OLDEST_POSTGRES and encoding == "UTF8":
        return
    connection.close()
    if major < OLDEST_POSTGRES:
        raise Refusal(f"Chaffwall needs PostgreSQL {OLDEST_POSTGRES} or later, and this server's version is {major}.")
    raise Refusal(
        f"This database's encoding is {encoding}, and comments need UTF8. "
        "Make another with: createdb --encoding=UTF8 --template=template0 NAME"
    )


def _parse(address: str) -> URL:
    advice = "The database URL must look like postgresql://USER:PASSWORD@HOST/NAME or sqlite:////path/to/file.db."
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        raise Refusal(advice) from None
    backend = url.get_backend_name()
    if backend in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if backend == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite")
    raise Refusal(advice)

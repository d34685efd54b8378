"""A backup is one SQLite file, whichever database it came from. So it can be migrated, and restored into either."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from chaffwall.classifiers.item import Progress, no_progress
from chaffwall.errors import Conflict, NotFound, Refusal
from chaffwall.scratch import scratch_folder
from chaffwall.services.access import sites
from chaffwall.services.operations.startup import open_database
from chaffwall.settings import Settings
from chaffwall.store import audit
from chaffwall.store.engine import copying, snapshots
from chaffwall.store.engine.database import Database
from chaffwall.store.engine.migrate import migrate, revision_of
from chaffwall.store.tables import write_probe

_CLOSING_SECONDS = 3  # PostgreSQL lists a session for a moment after it has been closed


def back_up(settings: Settings, path: Path, *, replace: bool = False, progress: Progress = no_progress) -> None:
    """Safe while serving. The file appears whole or not at all."""
    if not settings.database_url and not settings.data_dir.expanduser().is_dir():
        raise NotFound(f"There is no data folder {settings.data_dir} to back up. CHAFFWALL_DATA_DIR names it.")
    with closing(Database(settings.url)) as db:
        if revision_of(db) is None:
            raise NotFound("This database is empty. Check CHAFFWALL_DATA_DIR or CHAFFWALL_DATABASE_URL.")
        if db.file and str(path.resolve()) in {f"{db.file.resolve()}{end}" for end in ("", "-wal", "-shm", ".lock")}:
            raise Refusal(f"{path} is the database itself. Name another file.")
        if path.exists() and not (replace and path.is_file()):
            raise Conflict(f"{path} exists. Name a new file, or add --replace to overwrite an earlier backup.")
        with _scratch_file(path.parent) as draft:
            if db.file:
                progress("Copying", 0, 0)
                snapshots.snapshot(db.file, draft)
            else:
                migrate(db)
                with _migrated(draft) as copy:
                    copying.copy_everything(db, copy, progress)
                snapshots.seal(draft)
            draft.chmod(0o600)
            _sync(draft)
            draft.replace(path)
            _sync(path.parent)


def restore(
    settings: Settings, path: Path, actor: str, *, replace: bool = False, progress: Progress = no_progress
) -> dict[str, int]:
    """`path` is a backup or a stopped server's SQLite database. A failure leaves the target as it was."""
    if snapshots.file_is_in_use(path):
        raise Conflict(f"{path} is in use, and later writes would be left behind. Stop its server and workers first.")
    with _scratch_file(None) as draft:
        progress("Checking", 0, 0)
        snapshots.snapshot(path, draft)
        with _migrated(draft) as source, closing(open_database(settings)) as target:
            _require_free(target, replace)
            counts = copying.copy_everything(source, target, progress)
            for site in sites.every(target):
                with target.write(site.id) as connection:
                    audit.note(connection, site.id, actor, "restore", file=path.name)
    return counts


def _require_free(db: Database, replace: bool) -> None:
    deadline = time.monotonic() + _CLOSING_SECONDS
    while snapshots.is_in_use(db):
        if time.monotonic() > deadline:
            raise Conflict("The database is in use. Stop every server and worker first: they remember what it holds.")
        time.sleep(0.1)
    counts = db.ask(copying.row_counts)
    if not replace and sum(counts.values()) - counts[write_probe.name] > 1:  # a new database has its default site
        raise Conflict(
            f"The database is not empty: it holds {counts['submissions']:,} submissions and {counts['keys']:,} keys. "
            "Add --replace to delete all that it holds."
        )


@contextmanager
def _scratch_file(parent: Path | None) -> Iterator[Path]:
    try:
        with scratch_folder(parent) as folder:
            yield folder / "copy.db"
    except OSError as error:
        raise Refusal(f"Cannot write in {parent or tempfile.gettempdir()}: {error.strerror}.") from error


@contextmanager
def _migrated(file: Path) -> Iterator[Database]:
    with closing(Database(f"sqlite:///{file}")) as db:
        migrate(db)
        yield db


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

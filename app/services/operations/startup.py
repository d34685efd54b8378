"""Opens the database for any command."""

import stat
from contextlib import suppress
from pathlib import Path

from chaffwall.services.access.sites import DEFAULT_SITE
from chaffwall.services.operations.renewal import renew_labelled
from chaffwall.settings import Settings
from chaffwall.store.access import sites
from chaffwall.store.engine.database import EVERY_SITE, Database
from chaffwall.store.engine.migrate import migrate


def open_database(settings: Settings) -> Database:
    """Created or migrated as needed, with the default site in it."""
    db = Database(settings.url)
    if db.file and not settings.database_url:
        _make_private(db.file)
    migrate(db)
    renew_labelled(db)
    if db.ask(sites.named, DEFAULT_SITE):
        return db
    with db.write(EVERY_SITE) as connection:
        if not sites.named(connection, DEFAULT_SITE):
            sites.create(connection, DEFAULT_SITE)
    return db


def _make_private(file: Path) -> None:
    """For a folder that was made by hand, or files that were copied in. A folder with other uses is left as it is."""
    with suppress(OSError):  # another user's
        entries = list(file.parent.iterdir())
        ours = [entry for entry in entries if entry.name.startswith(file.name)]
        if ours == entries and not file.parent.stat().st_mode & stat.S_ISVTX:
            file.parent.chmod(0o700)
        for entry in ours:
            entry.chmod(0o600)

"""Opens the database for any command."""

from app.services.sites import DEFAULT_SITE
from app.settings import Settings
from app.store import sites
from app.store.database import EVERY_SITE, Database
from app.store.migrate import migrate


def open_database(settings: Settings) -> Database:
    """Created or migrated as needed, with the default site in it."""
    db = Database(settings.url)
    migrate(db)
    with db.read() as connection:
        if sites.named(connection, DEFAULT_SITE):
            return db
    with db.write(EVERY_SITE) as connection:
        if not sites.named(connection, DEFAULT_SITE):
            sites.create(connection, DEFAULT_SITE)
    return db

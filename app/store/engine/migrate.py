"""Brings a database to this release's schema."""

from importlib.resources import files

from sqlalchemy import exc, inspect

from chaffwall.errors import Refusal
from chaffwall.store.engine.database import EVERY_SITE, Database

_SCRIPTS = files("chaffwall.migrations")


def migrate(db: Database) -> None:
    """Safe when several nodes start together: one migrates, in one transaction, and the others wait."""
    known = sorted(script.name[:4] for script in (_SCRIPTS / "versions").iterdir() if script.name[0].isdigit())
    current = revision_of(db)
    if db.file:
        with db.exclusive(), db.read() as connection:  # a backup that was copied into place has no log yet
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
    if current == known[-1]:
        return
    if current is not None and current not in known:
        raise Refusal(f"This database (schema {current}) was made by a newer Chaffwall. Upgrade this one.")

    from alembic import command  # slow to import, and seldom needed
    from alembic.config import Config

    with db.write(EVERY_SITE) as connection, connection.begin():
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
        command.upgrade(config, "head")


def revision_of(db: Database) -> str | None:
    try:
        with db.exclusive(), db.read() as connection:
            if not inspect(connection).has_table("alembic_version"):
                return None
            return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    except exc.DatabaseError as error:
        if db.file is None:
            raise
        raise Refusal(f"{db.file} is damaged ({error.orig}). Move its folder aside, and restore a backup.") from None

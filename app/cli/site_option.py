"""The site that a command acts on."""

import sys
from collections.abc import Callable
from contextlib import closing
from typing import Annotated, TypeAlias

import typer

from chaffwall.services.access import sites
from chaffwall.services.access.keys import Caller
from chaffwall.services.operations.startup import open_database
from chaffwall.settings import Settings, load_settings
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.engine.migrate import revision_of

ACTOR = "command line"
SiteOption: TypeAlias = Annotated[str, typer.Option("--site", help="The site to act on.")]


def open_and_name(settings: Settings, say: Callable[[str], object]) -> Database:
    """The default folder is relative, so a command that is run elsewhere meets another database, or makes one."""
    with closing(Database(settings.url)) as unopened:
        is_new = revision_of(unopened) is None
    db = open_database(settings)
    say(f"Made a new database: {db.place}" if is_new else f"Database: {db.place}")
    if is_new and not settings.model_fields_set & {"data_dir", "database_url"}:
        say("If you have one already, run this in its server's folder, or set CHAFFWALL_DATA_DIR.")
    return db


def open_site(name: str = "default") -> tuple[Database, Site]:
    db = open_and_name(load_settings(), lambda line: print(line, file=sys.stderr))
    return db, sites.named(db, name)


def open_as_owner(name: str = "default") -> tuple[Database, Caller]:
    db, site = open_site(name)
    return db, Caller(site, "admin", ACTOR, every_site=True)

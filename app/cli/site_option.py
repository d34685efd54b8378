"""The site that a command acts on."""

from typing import Annotated, TypeAlias

import typer

from chaffwall.services.access import sites
from chaffwall.services.access.keys import Caller
from chaffwall.services.operations.startup import open_database
from chaffwall.settings import load_settings
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database

ACTOR = "command line"
SiteOption: TypeAlias = Annotated[str, typer.Option("--site", help="The site to act on.")]


def open_site(name: str = "default") -> tuple[Database, "Site"]:

    db = open_database(load_settings())
    return db, sites.named(db, name)


def open_as_owner(name: str = "default") -> tuple[Database, Caller]:
    db, site = open_site(name)
    return db, Caller(site, "admin", ACTOR, every_site=True)

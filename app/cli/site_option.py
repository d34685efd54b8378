"""The site that a command acts on."""

from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

if TYPE_CHECKING:
    from chaffwall.store.access.sites import Site
    from chaffwall.store.engine.database import Database

ACTOR = "command line"
SiteOption: TypeAlias = Annotated[str, typer.Option("--site", help="The site to act on.")]


def open_site(name: str = "default") -> tuple["Database", "Site"]:
    from chaffwall.services.access import sites
    from chaffwall.services.operations.startup import open_database
    from chaffwall.settings import load_settings

    db = open_database(load_settings())
    return db, sites.named(db, name)

"""The site that a command acts on."""

from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

if TYPE_CHECKING:
    from app.store.database import Database
    from app.store.sites import Site

ACTOR = "command line"
SiteOption: TypeAlias = Annotated[str, typer.Option("--site", help="The site to act on.")]


def open_site(name: str = "default") -> tuple["Database", "Site"]:
    from app.services import sites
    from app.services.startup import open_database
    from app.settings import load_settings

    db = open_database(load_settings())
    return db, sites.named(db, name)

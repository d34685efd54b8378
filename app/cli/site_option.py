"""The site that a command acts on."""

from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

if TYPE_CHECKING:
    from chaffwall.store.database import Database
    from chaffwall.store.sites import Site

ACTOR = "command line"
SiteOption: TypeAlias = Annotated[str, typer.Option("--site", help="The site to act on.")]


def open_site(name: str = "default") -> tuple["Database", "Site"]:
    from chaffwall.services import sites
    from chaffwall.services.startup import open_database
    from chaffwall.settings import load_settings

    db = open_database(load_settings())
    return db, sites.named(db, name)

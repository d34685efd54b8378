"""`chaffwall lists`."""

from typing import Literal

import typer

from chaffwall.cli.output import JsonOption, print_rows
from chaffwall.cli.site_option import ACTOR, SiteOption, open_site

commands = typer.Typer(name="lists", help="Allow or block authors, domains, networks and words.", no_args_is_help=True)


@commands.command()
def add(
    action: Literal["allow", "block"],
    kind: Literal["author", "domain", "network", "word"],
    values: list[str],
    site: SiteOption = "default",
) -> None:
    """Put values on a list, and print their entries' ids."""
    from chaffwall.services.moderating import lists

    db, found = open_site(site)
    for value in values:
        print(lists.add(db, found, action, kind, value, ACTOR).id)


@commands.command()
def show(site: SiteOption = "default", as_json: JsonOption = False) -> None:
    """Both lists."""
    from chaffwall.services.moderating import lists

    rows = [(entry.id, entry.action, entry.kind, entry.value) for entry in lists.entries(*open_site(site))]
    print_rows(("id", "action", "kind", "value"), rows, as_json=as_json)


@commands.command()
def remove(entry_id: str, site: SiteOption = "default") -> None:
    """Take an entry off its list."""
    from chaffwall.services.moderating import lists

    lists.remove(*open_site(site), entry_id, ACTOR)
    print("Removed.")

"""`chaffwall lists`."""

from typing import Annotated

import typer

from chaffwall.cli.output import JsonOption, print_rows, printable
from chaffwall.cli.site_option import ACTOR, SiteOption, open_site
from chaffwall.services.moderating import lists
from chaffwall.store.tables import EntryKind, ListAction

commands = typer.Typer()


@commands.command()
def add(
    action: ListAction,
    kind: EntryKind,
    values: list[str],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what each would have matched lately.")] = False,
    site: SiteOption = "default",
) -> None:
    """Put values on a list, and print their entries' ids."""
    db, found = open_site(site)
    for value in values:
        if dry_run:
            entry, count, out_of, published, _ = lists.preview(db, found, action, kind, value)
            print(printable(f"{entry.value}: {count:,} of the latest {out_of:,}, {published:,} of them published"))
        else:
            print(lists.add(db, found, action, kind, value, ACTOR).id)


@commands.command()
def show(site: SiteOption = "default", as_json: JsonOption = False) -> None:
    """Both lists."""
    rows = [(entry.id, entry.action, entry.kind, entry.value) for entry in lists.entries(*open_site(site))]
    print_rows(("id", "action", "kind", "value"), rows, as_json=as_json)


@commands.command()
def remove(entry_id: str, site: SiteOption = "default") -> None:
    """Take an entry off its list."""
    lists.remove(*open_site(site), entry_id, ACTOR)
    print("Removed.")

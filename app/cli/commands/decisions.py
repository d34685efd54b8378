"""`chaffwall decisions`."""

from typing import Annotated

import typer

from chaffwall.cli.output import JsonOption, print_rows, printable
from chaffwall.cli.site_option import ACTOR, SiteOption, open_site
from chaffwall.services.decisions import history, making
from chaffwall.services.shapes import iso_time
from chaffwall.store.tables import DecisionKind

commands = typer.Typer()


@commands.command("list")
def list_decisions(
    kind: DecisionKind | None = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000)] = 50,
    site: SiteOption = "default",
    as_json: JsonOption = False,
) -> None:
    """The latest decisions, imports among them."""
    db, found = open_site(site)
    told, _ = db.ask(history.page, found, cursor=None, limit=limit, kind=kind)
    rows = [(each.id, iso_time(int(each.at)), who, text, each.note, undone_by) for each, who, text, undone_by in told]
    print_rows(("id", "at", "who", "text", "note", "undone_by"), rows, as_json=as_json)


@commands.command()
def undo(decision_id: str, site: SiteOption = "default") -> None:
    """Take a decision back. Others on the same submissions stay."""
    db, found = open_site(site)
    before = db.ask(history.one, found, decision_id)
    print(printable(history.undo_report(making.undo(db, found, decision_id, ACTOR), before)))

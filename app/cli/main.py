"""The `chaffwall` command. Commands import their heavy libraries when they run, so that `--help` is instant."""

import sys
from typing import Annotated

import typer

from chaffwall.cli.commands import (
    access,
    check,
    demo,
    evaluate,
    lists,
    operate,
    poison,
    serve,
    train,
    transfer,
    users,
    webhooks,
    wordpress,
)
from chaffwall.cli.graph import game, scan
from chaffwall.cli.output import printable
from chaffwall.errors import Refusal

cli = typer.Typer(
    help="Self-hosted moderation for comments and reviews.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (
    serve,
    check,
    transfer,
    train,
    evaluate,
    poison,
    demo,
    operate,
    access,
    users,
    lists,
    webhooks,
    wordpress,
):
    cli.add_typer(module.commands)
graph = typer.Typer(help="Look for fake reviews in the graph of accounts and products.", no_args_is_help=True)
graph.add_typer(scan.commands)
graph.add_typer(game.commands)
cli.add_typer(graph, name="graph")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"chaffwall {version('chaffwall')}")
        raise typer.Exit


@cli.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    try:
        cli()
    except Refusal as refusal:
        sys.exit(f"chaffwall: {printable(str(refusal))}")

"""`chaffwall graph`."""

import typer

from chaffwall.cli.graph import game, scan

commands = typer.Typer()
commands.add_typer(scan.commands)
commands.add_typer(game.commands)

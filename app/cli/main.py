"""The `chaffwall` command. A command's module is imported only once it is chosen, so that `--help` is instant."""

import pkgutil
import sys
from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from chaffwall.cli.output import printable
from chaffwall.errors import Refusal

# Each command's function or group, in `chaffwall.cli.commands`, and its help.
COMMANDS = {
    "serve": ("serve:serve", "Run the API, the console and background jobs."),
    "worker": ("serve:worker", "Run background jobs only, beside any number of servers and other workers."),
    "check": ("check:check", "Give verdicts from the site's model. Nothing is stored; records do not see each other."),
    "import": ("transfer:import_", "Load history and labels in time order. Importing a file again adds nothing."),
    "export": ("transfer:export", "Print every submission and described account, in a form that `import` reads back."),
    "decisions": ("decisions:commands", "List the decisions of moderators and imports, or undo one."),
    "train": ("train:train", "Retrain now, and say what was promoted and why."),
    "models": ("train:models", "List a site's models and who gave its labels, or go back to an earlier model."),
    "evaluate": ("evaluate:evaluate", "Cross-validate the detectors and the verdict on labelled files, from scratch."),
    "poison": ("poison:poison", "Poison a copy of a file's labels, and print clean, poisoned and defended accuracy."),
    "demo": ("demo:demo", "Serve a throwaway site full of simulated comments and reviews. Your data is not touched."),
    "backup": ("operate:backup", "Copy every site's data, models and keys into one file. The server can keep running."),
    "restore": ("operate:restore", "Load a backup into the configured database, or move a SQLite one to PostgreSQL."),
    "purge": ("operate:purge", "Empty the spam or the removed folder for good. The filter forgets nothing."),
    "authors": ("operate:authors", "Export or erase all that is stored of one author."),
    "sites": ("access:site_commands", "Add and list sites, and change their settings."),
    "keys": ("access:key_commands", "Issue, list and revoke API keys."),
    "users": ("users:commands", "Add and change the people who sign in to the console."),
    "lists": ("lists:commands", "Allow or block authors, domains, networks and words."),
    "webhooks": ("webhooks:commands", "Tell a site when a verdict changes later."),
    "wordpress-plugin": ("wordpress:plugin", "Write the plugin that WordPress uploads."),
    "graph": ("graph:commands", "Look for fake reviews in the graph of accounts and products."),
}


def load_command(name: str) -> Any:
    place, summary = COMMANDS[name]
    found, holder = pkgutil.resolve_name(f"chaffwall.cli.commands.{place}"), typer.Typer()
    if isinstance(found, typer.Typer):
        holder.add_typer(found, name=name, help=summary, no_args_is_help=True)
    else:
        holder.command(name, help=summary)(found)
    return typer.main.get_group(holder).commands[name]


class _LoadingGroup(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, _, rest = super().resolve_command(ctx, args)
        return name, load_command(str(name)), rest


cli = typer.Typer(cls=_LoadingGroup, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _name, (_, _summary) in COMMANDS.items():
    cli.command(_name, help=_summary)(lambda: None)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"chaffwall {version('chaffwall')}")
        raise typer.Exit


@cli.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Self-hosted moderation for comments and reviews."""


def main() -> None:
    try:
        cli()
    except Refusal as refusal:
        sys.exit(f"chaffwall: {printable(str(refusal))}")

"""`chaffwall backup`, `restore`, `purge` and `authors`."""

import sys
from pathlib import Path
from typing import Annotated, TypeAlias

import typer

from chaffwall.cli.output import JsonOption, print_json, printable, progress_bar
from chaffwall.cli.site_option import ACTOR, SiteOption, open_site
from chaffwall.services.operations import backups, privacy, purging
from chaffwall.services.wording import count
from chaffwall.settings import load_settings
from chaffwall.store.engine.database import Database

authors = typer.Typer()

IdOption: TypeAlias = Annotated[str | None, typer.Option("--id", help="The author's `author_id`.")]
EmailOption: TypeAlias = Annotated[str | None, typer.Option("--email", help="The author's e-mail address.")]


def _name_database() -> None:
    print(f"Database: {Database(load_settings().url).place}", file=sys.stderr)


def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The file to write.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the file, once the new one is whole.")] = False,
) -> None:
    with progress_bar() as progress:
        backups.back_up(load_settings(), file, replace=replace, progress=progress)
    _name_database()
    print(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). It holds users' data and secrets: keep it private.")


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A backup, or a SQLite database to move.")],
    replace: Annotated[bool, typer.Option("--replace", help="Delete all that the database holds now.")] = False,
    as_json: JsonOption = False,
) -> None:
    with progress_bar() as progress:
        counts = backups.restore(load_settings(), file, ACTOR, replace=replace, progress=progress)
    _name_database()
    if as_json:
        print_json({"rows": counts})
    else:
        print(
            "Restored. Sites: {sites:,}. Submissions: {submissions:,}. Labels: {labels:,}. Keys: {keys:,}. "
            "Retrainings: {models:,}.".format(**counts)
        )


def purge(
    folder: purging.Purgeable,
    older_than_days: Annotated[float | None, typer.Option(min=0, help="Without it, everything goes.")] = None,
    site: SiteOption = "default",
) -> None:
    purged, _ = purging.purge(*open_site(site), folder, older_than_days, ACTOR, at_once=None)
    print(f"Purged {count(purged, 'submission')}. What their labels taught stays known.")


@authors.command("export")
def export_author(author_id: IdOption = None, email: EmailOption = None, site: SiteOption = "default") -> None:
    """Print an author's submissions, profile and labels as JSON."""
    sys.stdout.buffer.writelines(privacy.export_author(*open_site(site), privacy.Author(author_id, email), ACTOR))


@authors.command("erase")
def erase_author(
    author_id: IdOption = None, email: EmailOption = None, site: SiteOption = "default", as_json: JsonOption = False
) -> None:
    """Delete an author's submissions, profile and labels for good."""
    erased = privacy.erase_author(*open_site(site), privacy.Author(author_id, email), ACTOR)
    if as_json:
        print_json(erased)
        return
    print("Erased. Submissions: {submissions:,}. Accounts: {accounts:,}.".format(**erased))
    for other in erased["other_author_ids"]:
        print(printable(f"The signed-in author {other} used this address, and may have more stored: see --id."))

"""`chaffwall import` and `chaffwall export`."""

import sys
from typing import Annotated, Any

import typer

from chaffwall.cli.file_options import FilesArgument, reads_files, report
from chaffwall.cli.output import JsonOption, print_json, print_table, printable, progress_bar
from chaffwall.cli.site_option import ACTOR, SiteOption, open_site
from chaffwall.errors import Refusal
from chaffwall.files.options import FileOptions
from chaffwall.files.writing import ExportFormat
from chaffwall.services.operations.jobs import Work
from chaffwall.services.transfer import exports
from chaffwall.services.transfer.imports import import_files
from chaffwall.settings import load_settings


@reads_files
def import_(
    options: FileOptions,
    files: FilesArgument,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, but store nothing.")] = False,
    site: SiteOption = "default",
    as_json: JsonOption = False,
) -> None:
    db, found = open_site(site)
    with progress_bar() as progress:
        work = Work(db, load_settings(), found, ACTOR, progress=progress)
        summary = import_files(work, [(path, path.name) for path in files], options, dry_run=dry_run, unlisted=report)
    if as_json:
        print_json(summary)
    else:
        _print_summary(summary)
    if summary["skipped"] and not summary["read"]:
        raise Refusal("No row could be read.")


def _print_summary(summary: dict[str, Any]) -> None:
    print("Read {read} rows: {ham} ham, {spam} spam, {unlabelled} unlabelled. Skipped {skipped}.".format(**summary))
    for heading, name in (("Skipped", "skipped_rows"), ("Repaired", "repairs")):
        for row in summary[name]:
            print(printable(f"  {heading} {row['file']}, line {row['line']}: {row['cause']}"))
    if summary["skipped"] > len(summary["skipped_rows"]) or summary["repaired"] > len(summary["repairs"]):
        print("  The others are on standard error.")
    print("Dry run, so nothing was stored. An import would have:" if summary["dry_run"] else "This import:")
    for name, line in (
        ("added", "added {} submissions"),
        ("edits", "stored {} of them as edits, since they have the id of an earlier one"),
        ("duplicates", "passed over {} that are already stored, or repeated in the files"),
        ("accounts", "described {} accounts"),
        ("relabelled", "changed {} labels that the files now give differently"),
        ("labels_kept", "kept {} decisions of moderators that the files contradict"),
    ):
        if summary[name] or name == "added":
            print("  " + line.format(summary[name]))
    if summary["replay"]:
        rows = [(label, *verdicts.values()) for label, verdicts in summary["replay"].items() if any(verdicts.values())]
        print("\nReplayed in time order, with the site's model and settings:")
        print_table(("In the files", "Would be published", "Would be held", "Would be rejected"), rows)
    for note in summary["notes"]:
        print(printable(note))
    if summary["decision"]:
        print(f"`chaffwall decisions undo {summary['decision']}` takes this import back.")
    if summary["ham"] and summary["spam"] and not summary["dry_run"]:
        print("`chaffwall train` learns from these labels now; a running server does so by itself.")


def export(
    format_: Annotated[ExportFormat, typer.Option("--format", help="JSON Lines or CSV.")] = "jsonl",
    site: SiteOption = "default",
) -> None:
    db, found = open_site(site)
    with progress_bar() as progress:
        sys.stdout.buffer.writelines(exports.export(db, found, format_, ACTOR, progress=progress))

"""Results go to standard output, progress to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

if TYPE_CHECKING:
    from chaffwall.classifiers.item import Progress

JsonOption: TypeAlias = Annotated[bool, typer.Option("--json", help="Print JSON for programs.")]


def print_json(value: object) -> None:
    sys.stdout.write(json.dumps(value, allow_nan=False) + "\n")


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, title: str | None = None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200).print(table)


def print_rows(fields: Sequence[str], rows: Iterable[Sequence[object]], *, as_json: bool) -> None:
    if as_json:
        print_json({"items": [dict(zip(fields, row, strict=True)) for row in rows]})
    else:
        print_table([field.replace("_", " ").capitalize() for field in fields], rows)


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else printable(str(value))


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """One bar that follows the stages of a task. Without a terminal, each stage is named once instead."""
    from rich.console import Console
    from rich.progress import Progress as Bars

    console = Console(stderr=True, markup=False, highlight=False)
    with Bars(console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False) as bars:
        task = bars.add_task("", total=None)
        named: set[str] = set()

        def report(stage: str, done: int, total: int) -> None:
            bars.update(task, description=printable(stage).replace("[", "("), completed=done, total=total or None)
            if not console.is_terminal and stage not in named:
                named.add(stage)
                console.print(printable(stage))

        yield report

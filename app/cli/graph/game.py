"""`chaffwall graph game`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from chaffwall.classifiers.graph.game.rules import Camouflage, Goal, Rules, Screening, Unplayable
from chaffwall.cli.file_options import reads_files
from chaffwall.cli.graph.source import ReviewFilesArgument, StoredReviewsOption, load_reviews
from chaffwall.cli.output import JsonOption, print_json, progress_bar
from chaffwall.errors import Refusal
from chaffwall.files.options import FileOptions
from chaffwall.services.operations.cluster import spreading
from chaffwall.settings import load_settings

commands = typer.Typer()


@commands.command("game")
@reads_files
def play_game(
    options: FileOptions,
    files: ReviewFilesArgument = None,
    site: StoredReviewsOption = None,
    camouflage: Annotated[
        Camouflage, typer.Option(help="Fakes land on one day (weak), or over 5 or 15 days with varied stars.")
    ] = "weak",
    goal: Annotated[Goal, typer.Option(help="Whether the attacker raises or lowers the targets' ratings.")] = "promote",
    screening: Annotated[
        Screening, typer.Option(help="Delete the fakes among the screened reviews (inspected), or all of them (blind).")
    ] = "inspected",
    screened_share: Annotated[float, typer.Option(help="The share of all reviews that is screened.")] = 0.01,
    elite_reviews: Annotated[
        int | None,
        typer.Option(min=1, help="Reviews that make an account elite.", show_default="10, or fewer on a small site"),
    ] = None,
    episodes: Annotated[int, typer.Option(min=1, max=10_000, help="Episodes of the paper's training.")] = 50,
    without: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Leave out a detector or an attack.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="One seed gives one result, whatever --jobs is.")] = 0,
    jobs: Annotated[int, typer.Option(min=1, max=64, help="Processes that run the simulations.")] = 1,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", dir_okay=False, help="Also write a report with plots.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Attack the reviews in simulation, train the detectors' weights, and test them on fresh accounts."""
    from chaffwall.classifiers.graph.game.playing import play
    from chaffwall.classifiers.graph.scan.reviews import SPAM
    from chaffwall.cli.graph import game_report

    if report:
        _check_report_path(report, files or ())
    with progress_bar() as progress, spreading(load_settings(), jobs):
        reviews = load_reviews(files, site, options, progress)
        graph, is_spam = reviews.graph, reviews.labels == SPAM
        del reviews
        try:
            rules = Rules(camouflage, goal, screening, screened_share, elite_reviews, episodes, tuple(without or ()))
            result = play(graph, rules, is_spam=is_spam, seed=seed, progress=progress)
        except Unplayable as cause:
            raise Refusal(str(cause)) from None
    if as_json:
        print_json(result.to_json())
    else:
        game_report.print_tables(result)
    if report:
        game_report.write(report, result)


def _check_report_path(report: Path, inputs: Sequence[Path]) -> None:
    # `--report reviews.csv`, typed as if --report were a flag, must not destroy the reviews.
    if report.suffix.lower() not in (".html", ".htm"):
        raise Refusal(f"--report needs a file name that ends in .html, not {report.name}.")
    if not report.parent.is_dir():
        raise Refusal(f"The report cannot be written: there is no folder {report.parent}.")
    if report.resolve() in {path.resolve() for path in inputs}:
        raise Refusal(f"The report would overwrite {report.name}, which is being read.")

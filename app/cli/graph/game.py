"""`chaffwall graph game`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chaffwall.classifiers.graph.game.rules import Camouflage, Goal, Screening, Unplayable
from chaffwall.cli.file_options import reads_files
from chaffwall.cli.graph.source import ReviewFilesArgument, SiteOption, load_reviews
from chaffwall.cli.output import JsonOption, print_json, print_table, progress_bar
from chaffwall.errors import Refusal
from chaffwall.files.options import FileOptions

if TYPE_CHECKING:
    from chaffwall.classifiers.graph.game.result import GameResult

commands = typer.Typer()


@commands.command("game")
@reads_files
def play_game(
    options: FileOptions,
    files: ReviewFilesArgument = None,
    site: SiteOption = None,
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
    import numpy as np

    from chaffwall.classifiers.graph.game.playing import play
    from chaffwall.classifiers.graph.review_graph import ReviewGraph
    from chaffwall.services.operations.cluster import spreading
    from chaffwall.settings import load_settings

    if report:
        _check_report_path(report, files or ())
    with progress_bar() as progress, spreading(load_settings(), jobs):
        reviews = load_reviews(files, site, options, progress)
        graph = ReviewGraph.from_items(reviews.items)[0]
        is_spam = np.array([label == "spam" for label in reviews.labels], bool)
        del reviews
        try:
            result = play(
                graph,
                camouflage=camouflage,
                goal=goal,
                screening=screening,
                screened_share=screened_share,
                elite_reviews=elite_reviews,
                episodes=episodes,
                without=without or (),
                is_spam=is_spam,
                seed=seed,
                progress=progress,
            )
        except Unplayable as cause:
            raise Refusal(str(cause)) from None
    if as_json:
        print_json(result.to_json())
    else:
        _print_tables(result)
    if report:
        _write_report(report, result)


def _check_report_path(report: Path, inputs: Sequence[Path]) -> None:
    # `--report reviews.csv`, typed as if --report were a flag, must not destroy the reviews.
    if report.suffix.lower() not in (".html", ".htm"):
        raise Refusal(f"--report needs a file name that ends in .html, not {report.name}.")
    if not report.parent.is_dir():
        raise Refusal(f"The report cannot be written: there is no folder {report.parent}.")
    if report.resolve() in {path.resolve() for path in inputs}:
        raise Refusal(f"The report would overwrite {report.name}, which is being read.")


def _write_report(report: Path, result: "GameResult") -> None:
    from chaffwall.cli.graph.game_report import render_report

    try:
        report.write_text(render_report(result), encoding="utf-8")
    except OSError as error:
        raise Refusal(f"{report} cannot be written: {error.strerror}.") from None
    typer.echo(f"Wrote {report}", err=True)


def _print_tables(result: "GameResult") -> None:
    from chaffwall.classifiers.graph.game.attacks import PAPER_ATTACKS
    from chaffwall.cli.graph.game_report import describe_attack

    print(describe_attack(result), "The figures are the effect left, on fresh accounts; lower is better.", end="\n\n")
    # Two tables, so that each fits in 80 columns.
    for title, of_paper in ("The paper's attacks", True), ("Attacks that know the added detectors", False):
        if attacks := tuple(name for name in result.attack_mix if (name in PAPER_ATTACKS) == of_paper):
            rows = (
                [name, *(_figure(row[attack]) for attack in attacks), _figure(result.worst_case(name, attacks))]
                for name, row in result.effect.items()
            )
            print_table(["defender", *attacks, "worst"], rows, title=title)
    paper = result.episodes[-1]
    for title, kind, ours, theirs in (
        ("Weights", "detector", result.weights, paper.weights),
        ("Attack mix", "attack", result.attack_mix, paper.attack_mix),
    ):
        print_table([kind, "nash", "paper"], ([name, ours[name], theirs.get(name)] for name in ours), title=title)


def _figure(effect: float | None) -> str | None:
    return None if effect is None else f"{effect:z.3f}"

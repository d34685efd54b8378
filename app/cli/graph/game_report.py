"""A game's results as tables, and as one HTML file that needs nothing else."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import typer
from jinja2 import Environment, PackageLoader, StrictUndefined

from chaffwall.classifiers.graph.game.attacks import PAPER_ATTACKS
from chaffwall.classifiers.graph.game.playing import RECALLS
from chaffwall.classifiers.graph.game.result import GameResult
from chaffwall.classifiers.graph.wording import ATTACKS
from chaffwall.cli.graph import line_chart
from chaffwall.cli.graph.line_chart import LineChart
from chaffwall.cli.output import print_table
from chaffwall.errors import Refusal


def describe_attack(result: GameResult) -> str:
    size, rules = result.size, result.rules
    return (
        f"Each attack adds {size.fakes:,} fakes to {size.reviews:,} reviews, to {rules.goal} {size.targets:,} of the "
        f"quietest products, with {rules.camouflage} camouflage. The {size.screened:,} most suspicious reviews are "
        f"screened, and {'all of them' if rules.screening == 'blind' else 'the fakes among them'} are deleted. "
        "The last three defenders first hold bursts and rings, as a scan does."
    )


def write(report: Path, result: GameResult) -> None:
    try:
        report.write_text(_html(result), encoding="utf-8")
    except OSError as error:
        raise Refusal(f"{report} cannot be written: {error.strerror}.") from None
    typer.echo(f"Wrote {report}", err=True)


def _html(result: GameResult) -> str:
    templates = Environment(loader=PackageLoader("chaffwall.cli.graph"), autoescape=True, undefined=StrictUndefined)
    rounds, episodes = result.rounds, result.episodes
    recall = {name: test.effect_by_recall for name, test in result.mixed.items() if name not in ("none", "holds")}
    return templates.get_template("game_report.html").render(
        result=result,
        description=describe_attack(result),
        attacks=list(result.effect["none"]),
        largest=max(1e-9, *(result.worst_case(defender) or 0 for defender in result.effect)),
        frame=line_chart,
        recall_chart=LineChart.of("Effect against recall", "Share of the fakes deleted", RECALLS.tolist(), recall),
        nash_charts=[
            _history("Weights", "Round", [step.weights for step in rounds]),
            _history("Attack mix", "Round", [step.attack_mix for step in rounds]),
            _history("Effect", "Round", [{"worst": step.worst_effect, "mean": step.mean_effect} for step in rounds]),
        ],
        paper_charts=[
            _history("Weights", "Episode", [step.weights for step in episodes]),
            _history("Attack mix", "Episode", [step.attack_mix for step in episodes]),
            _history("Effect", "Episode", [{"effect": step.effect} for step in episodes]),
            _history("Surviving fakes", "Episode", [{"fakes": step.survivors} for step in episodes]),
            _history("Attacker's reward", "Episode", [{"reward": step.reward} for step in episodes]),
            _history("Defender's loss", "Episode", [{"loss": step.loss} for step in episodes]),
        ],
    )


def _history(title: str, step_name: str, steps: Sequence[Mapping[str, float]]) -> LineChart:
    series = {name: [step[name] for step in steps] for name in steps[0]}
    return LineChart.of(f"{title} by {step_name.lower()}", step_name, range(1, len(steps) + 1), series)


def print_tables(result: GameResult) -> None:
    print(describe_attack(result), "The figures are the effect left, on fresh accounts; lower is better.", end="\n\n")
    # Two tables, so that each fits in 80 columns.
    for title, of_paper in ("The paper's attacks", True), ("Attacks that know the added detectors", False):
        if attacks := tuple(name for name in result.attack_mix if (name in PAPER_ATTACKS) == of_paper):
            rows = (
                [name, *(_figure(row[attack]) for attack in attacks), _figure(result.worst_case(name, attacks))]
                for name, row in result.effect.items()
            )
            print_table(["defender", *attacks, "worst"], rows, title=title)
    stars = (
        [name, ATTACKS[name][0], *(result.stars[by][name] for by in ("none", "nash"))] for name in result.attack_mix
    )
    print_table(["attack", "by", "undefended", "nash"], stars, title="Stars by which a target's rating moves")
    paper = result.episodes[-1]
    for title, kind, ours, theirs in (
        ("Weights", "detector", result.weights, paper.weights),
        ("Attack mix", "attack", result.attack_mix, paper.attack_mix),
    ):
        print_table([kind, "nash", "paper"], ([name, ours[name], theirs.get(name)] for name in ours), title=title)


def _figure(effect: float | None) -> str | None:
    return None if effect is None else f"{effect:z.3f}"

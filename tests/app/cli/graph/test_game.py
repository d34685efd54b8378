import json
from datetime import date, timedelta

import pytest
from selectolax.lexbor import LexborHTMLParser
from typer.testing import CliRunner

from chaffwall.classifiers.graph.game import minimax
from chaffwall.cli.graph.line_chart import BOTTOM, LEFT, RIGHT, TOP, LineChart, round_ticks
from chaffwall.cli.main import cli
from chaffwall.errors import Refusal
from tests.classifiers.graph.graphs import shop_rows


@pytest.fixture
def reviews(tmp_path, monkeypatch):
    monkeypatch.setattr(minimax, "ROUNDS", 2)
    rows = (f"u{who},p{what},{stars},{date(1970, 1, 1) + timedelta(day)}\n" for who, what, stars, day in shop_rows(600))
    file = tmp_path / "reviews.csv"
    file.write_text("author_id,target_id,rating,created_at\n" + "".join(rows))
    return file


def game(*arguments):
    return CliRunner().invoke(cli, ["graph", "game", *map(str, arguments), "--episodes", "2"], catch_exceptions=False)


def test_the_json_and_the_report_show_the_same_game(reviews):
    report = reviews.with_name("game.html")

    result = json.loads(game(reviews, "--json", "--camouflage", "medium", "--report", report).stdout)

    page = LexborHTMLParser(report.read_text())
    shown = {row.css_first("th").text(): row.css("td")[:-1] for row in page.css("#effect tbody tr")}
    assert list(shown) == list(result["effect"])
    for defender, cells in shown.items():
        assert [float(cell.text()) for cell in cells] == pytest.approx([*result["effect"][defender].values()], abs=1e-3)
    assert result["rules"]["camouflage"] == "medium"
    plots = {
        figure.css_first("figcaption").text(): figure.css("svg[role=img] polyline") for figure in page.css("figure")
    }
    assert len(plots["Weights by round"]) == len(result["weights"])
    assert len(plots["Attack mix by episode"]) == len(result["paper"]["attack_mix"])
    assert plots["Effect by episode"] and plots["Effect against recall"]
    assert not page.css("script, link, [src], [href]")


def test_the_tables_fit_a_terminal_and_leave_out_what_was_left_out(reviews):
    printed = game(reviews, "--without", "fbox", "--without", "sleeper").stdout

    tables = [line.split() for line in printed.splitlines()[1:]]
    assert ["defender", "incbp", "incds", "incpr", "random", "singleton", "worst"] in tables
    assert ["defender", "drip", "scatter", "worst"] in tables
    assert "fbox" not in printed
    assert max(map(len, printed.splitlines()[1:])) <= 80


def test_too_few_reviews_are_refused_with_the_cause(reviews):
    reviews.write_text("".join(reviews.read_text().splitlines(keepends=True)[:21]))

    with pytest.raises(Refusal, match="there are 20"):
        game(reviews)


@pytest.mark.parametrize(("name", "cause"), [("reviews.csv", r"ends in \.html"), ("missing/game.html", "no folder")])
def test_a_bad_report_path_is_refused_and_nothing_is_overwritten(reviews, name, cause):
    before = reviews.read_text()

    with pytest.raises(Refusal, match=cause):
        game("--report", reviews.parent / name)
    assert reviews.read_text() == before


@pytest.mark.parametrize(
    ("values", "ticks"),
    [([0, 0], [0, 1]), ([4.2], [0, 1, 2, 3, 4, 5]), ([-0.01, 0.035], [-0.01, 0, 0.01, 0.02, 0.03, 0.04])],
)
def test_ticks_are_round_and_enclose_the_values(values, ticks):
    assert round_ticks(values) == pytest.approx(ticks)


def test_a_line_runs_from_corner_to_corner():
    chart = LineChart.of("Title", "x", [0, 10], {"rising": [0, 5]})

    assert chart.lines["rising"] == f"{LEFT}.0,{BOTTOM}.0 {RIGHT}.0,{TOP}.0"

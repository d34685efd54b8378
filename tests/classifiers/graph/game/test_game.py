import json

import numpy as np
import pytest
from joblib import parallel_config

from chaffwall.classifiers.graph.detectors import DETECTORS, PAPER_DETECTORS
from chaffwall.classifiers.graph.game import minimax
from chaffwall.classifiers.graph.game.attacks import ATTACKS, PAPER_ATTACKS
from chaffwall.classifiers.graph.game.playing import DEFAULT_WEIGHTS, nash_score, play
from chaffwall.classifiers.graph.game.rules import Rules, Unplayable
from tests.classifiers.graph.graphs import graph_of, shop_rows

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
SMALL_SHOP = graph_of(shop_rows(600))


@pytest.fixture
def short_search(monkeypatch):
    monkeypatch.setattr(minimax, "ROUNDS", 1)


def test_nash_at_least_halves_the_worst_case_of_the_papers_defenders():
    result = play(graph_of(shop_rows(4600)), Rules("strong", episodes=10))

    rival = min(result.worst_case(name, PAPER_ATTACKS) for name in (*PAPER_DETECTORS, "equal", "paper"))
    assert rival > 0.1
    assert result.worst_case("nash", PAPER_ATTACKS) <= rival / 2
    assert sum(result.weights.values()) == pytest.approx(1) == sum(result.attack_mix.values())
    assert list(result.effect) == ["none", *DETECTORS, "equal", "paper", "holds", "equal_all", "nash"]
    assert list(result.effect["nash"]) == list(ATTACKS)
    assert set(result.caught["none"].values()) == {0}
    for slow in ("drip", "sleeper"):
        assert result.effect["nash"][slow] <= result.effect["none"][slow] / 2
        assert result.stars["nash"][slow] < result.stars["none"][slow] / 2 > 0.1
    assert result.caught["holds"]["incbp"] > 0.5 > result.caught["holds"]["sleeper"]
    assert len(result.episodes) == 10
    assert all(late > 0.2 for late in result.episodes[-1].weights.values())


@pytest.mark.usefixtures("short_search")
def test_one_seed_gives_one_result_in_any_number_of_processes():
    alone = play(SMALL_SHOP, Rules(episodes=6), seed=3).to_json()

    with parallel_config(n_jobs=2):
        assert play(SMALL_SHOP, Rules(episodes=6), seed=3).to_json() == alone
    assert play(SMALL_SHOP, Rules(episodes=6), seed=4).to_json()["paper"] != alone["paper"]


@pytest.mark.usefixtures("short_search")
def test_a_detector_that_cannot_run_is_null_and_has_no_weight():
    result = play(graph_of((who, what, stars, None) for who, what, stars, _ in shop_rows(600)), Rules(episodes=2))

    assert set(result.effect["burst"].values()) == {None}
    assert result.worst_case("burst") is None
    assert "burst" not in result.weights


@pytest.mark.usefixtures("short_search")
@pytest.mark.parametrize(
    "rows",
    [
        [(who, what, 5, 0) for who in range(40) for what in range(8)],
        [
            (who, what, None if who % 2 else stars, None if what % 2 else day)
            for who, what, stars, day in shop_rows(600)
        ],
        shop_rows(200) * 3,
    ],
    ids=["nobody left to buy", "half rated and half dated", "repeated reviews"],
)
def test_awkward_graphs_give_finite_results(rows):
    result = play(graph_of(rows), Rules(episodes=2, goal="demote", screening="blind")).to_json()

    assert json.loads(json.dumps(result, allow_nan=False)) == result


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([], {}, "at least 300 reviews"),
        (shop_rows(200), {}, "there are 200"),
        ([(who % 50, who % 7, None, 0) for who in range(400)], {}, "no ratings"),
        ([(who % 50, 0, 5, 0) for who in range(400)], {}, "only one product"),
        ([(who, who % 7, 5, 0) for who in range(400)], {}, "6 with 2 or more reviews"),
        (shop_rows(600), {"elite_reviews": 500}, "500 or more reviews"),
        (shop_rows(600), {"without": ["gnag"]}, "no detector or attack 'gnag'"),
        (shop_rows(600), {"without": PAPER_ATTACKS}, "must stay in the game"),
        (shop_rows(600), {"screened_share": float("nan")}, "screened share"),
    ],
)
def test_an_unplayable_game_says_why(rows, options, cause):
    with pytest.raises(Unplayable, match=cause):
        play(graph_of(rows), Rules(**options))


def test_nash_score_is_the_weighted_mean_of_the_detectors_that_ran():
    scores = {"prior": np.array([0.0, 1]), "gang": np.array([1.0, 1]), "burst": None}

    assert nash_score(scores, {"prior": 3, "gang": 1, "burst": 5, "retired": 2}) == pytest.approx([0.25, 1])
    assert nash_score(scores, {"prior": 0, "burst": 1}) is None
    assert set(DEFAULT_WEIGHTS) == set(DETECTORS)

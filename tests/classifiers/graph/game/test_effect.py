from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from chaffwall.classifiers.graph.game import minimax, reinforcement
from chaffwall.classifiers.graph.game.attack_plan import AttackPlan
from chaffwall.classifiers.graph.game.effect import Ledger
from chaffwall.classifiers.graph.game.rules import Rules
from chaffwall.classifiers.graph.game.simulation import Simulation, highest
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from tests.classifiers.graph.graphs import graph_of

# The target has one 2-star review. The elite account 1 has reviewed the other two products.
GRAPH = graph_of([(0, "target", 2, 0), (1, "p", 4, 0), (1, "q", 3, 0)])
FAKES = ReviewGraph(np.array([1, 2]), np.array([0, 0]), np.array([5.0, 5.0]), np.zeros(2), np.zeros(2, bool), 3, 3)
# The rating goes from 2 to 4, which lifts the mean of the three by 2/3. The elite rating goes from 0 to 5.
FROM_RATING, FROM_ELITE = 0.035 * (2 - 2 / 3), 0.036 * 5


def ledger(**rules):
    return Ledger.of(AttackPlan(GRAPH, Rules(**rules), 2, np.array([0]), 2, np.array([1]), np.array([]), 0))


def simulation(scores, **rules):
    return Simulation(ledger(**rules), FAKES, np.arange(3), np.array(scores, float), budget=2)


@pytest.mark.parametrize(("goal", "sign"), [("promote", 1), ("demote", -1)])
def test_practical_effect_worked_by_hand(goal, sign):
    assert ledger(goal=goal).change(FAKES).effect == pytest.approx([sign * (FROM_RATING + FROM_ELITE)])


@pytest.mark.parametrize(("screening", "rating"), [("inspected", 3.5), ("blind", 5)])
def test_only_blind_screening_deletes_genuine_reviews(screening, rating):
    survives, change = simulation([[9, 0, 0, 8, 7]], screening=screening).screen(np.ones(1))

    assert survives.tolist() == [False, True]
    assert change.effect == pytest.approx([0.035 * (rating - 2) * 2 / 3])


def test_effect_falls_with_recall_in_the_order_of_the_scores():
    effects = simulation([[0, 0, 0, 1, 2]]).effect_by_recall(np.ones(1), np.array([0, 0.5, 1]))

    assert effects == pytest.approx([FROM_RATING + FROM_ELITE, 0.035 + FROM_ELITE, 0])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 3), max_size=12), st.integers(0, 13))
def test_screening_takes_the_highest_scores_and_the_earliest_on_ties(scores, count):
    expected = sorted(range(len(scores)), key=lambda index: -scores[index])[:count]

    assert np.flatnonzero(highest(np.array(scores, float), count)).tolist() == sorted(expected)


def test_a_shortlist_screens_as_the_whole_graph_does():
    whole = replace(simulation([[1, 9, 0, 5, 0], [0, 0, 3, 4, 1]], screening="blind"), budget=1)
    short = whole.shortlisted(np.eye(2))

    assert short.genuine.tolist() == [1, 2]
    for weights in np.eye(2):
        assert short.screen(weights)[1].effect == pytest.approx(whole.screen(weights)[1].effect)


def test_survivors_share_the_gain_and_the_elite_one_bears_the_elite_part():
    change = ledger().change(FAKES)

    assert reinforcement.costs(ledger(), FAKES, change) == pytest.approx(
        [FROM_RATING / 2 + FROM_ELITE, FROM_RATING / 2]
    )
    assert not reinforcement.costs(ledger(), FAKES, ledger(goal="demote").change(FAKES)).any()


def test_the_gradient_is_that_of_the_loss():
    rng = np.random.default_rng(0)
    weights, scores, cost = rng.random(3), rng.random((3, 7)), rng.random(7)
    numeric = approx_fprime(weights, lambda at: reinforcement.loss_and_gradient(at, scores, cost)[0])

    assert reinforcement.loss_and_gradient(weights, scores, cost)[1] == pytest.approx(numeric, abs=1e-6)


def test_rewards_floor_the_effect_at_0():
    assert reinforcement.rewards(np.array([-1.0, 2])) == pytest.approx(1 / (1 + np.exp([0.5, -0.5])))
    assert reinforcement.rewards(np.array([-1.0, 0])).tolist() == [0.5, 0.5]


def test_the_search_finds_the_narrow_mix_that_stops_both_attacks_beside_an_unstoppable_one():
    attacks = {
        "seen by the first": [simulation([[0, 0, 0, 1, 1], [3, 3, 3, 0, 0]])],  # caught if first > 3 * second
        "seen by the second": [simulation([[0.25] * 3 + [0, 0], [0, 0, 0, 1, 1]])],  # caught if first < 4 * second
        "unseen": [simulation([[1, 1, 1, 0, 0], [1, 1, 1, 0, 0]])],
    }
    rng = np.random.default_rng(0)

    last = minimax.solve(attacks, ["first", "second"], minimax.probes(2, rng), rng)[-1]

    assert 0.75 < last.weights["first"] < 0.8
    assert last.attack_mix["unseen"] > 0.9

import itertools
from collections import Counter

import numpy as np
import pytest

from chaffwall.classifiers.graph.detectors.gang import account_beliefs
from chaffwall.classifiers.graph.game.attack_plan import AttackPlan
from chaffwall.classifiers.graph.game.attacks import ATTACKS, mixed, paper
from chaffwall.classifiers.graph.game.rules import Rules
from chaffwall.classifiers.graph.priors import Priors
from tests.classifiers.graph.graphs import graph_of, shop_rows

SHOP = graph_of(shop_rows(9000))


def launch(name, **rules):
    plan, _ = AttackPlan.pair(SHOP, Rules(**rules))
    return plan, ATTACKS[name](plan, np.random.default_rng(0))


def pairs(graph):
    return set(zip(graph.account.tolist(), graph.product.tolist(), strict=True))


def test_training_and_testing_share_the_quietest_targets_and_no_account():
    is_spam = SHOP.account % 7 == 0
    training, testing = AttackPlan.pair(SHOP, Rules(), is_spam)
    everyone = np.concatenate([training.accounts, training.reserve, testing.accounts, testing.reserve])

    assert len(set(everyone)) == len(everyone)
    assert SHOP.account_degree[everyone].min() >= 10
    assert (everyone % 7).all()
    assert training.targets.tolist() == testing.targets.tolist()
    assert SHOP.product_degree[training.targets].tolist() == sorted(SHOP.product_degree)[3::-1]


@pytest.mark.parametrize(("reviews", "targets", "each"), [(600, 1, 4), (9000, 4, 15), (67_395, 30, 15)])
def test_the_attack_grows_with_the_graph(reviews, targets, each):
    plan, _ = AttackPlan.pair(graph_of(shop_rows(reviews)), Rules())

    assert (len(plan.targets), plan.per_target) == (targets, each)


@pytest.mark.parametrize(("goal", "stars"), [("promote", 1), ("demote", 5)])
def test_among_equally_quiet_products_the_target_has_most_room_to_move(goal, stars):
    graph = graph_of([(f"new{s}", f"quiet{s}", s, 18_000) for s in (3, 1, 5, 4)] + shop_rows(500) * 2)

    plan, _ = AttackPlan.pair(graph, Rules(goal=goal))

    assert graph.stars[graph.product == plan.targets[0]].tolist() == [stars]


@pytest.mark.parametrize("name", ATTACKS)
def test_every_attack_fills_each_target_from_accounts_that_have_not_reviewed_it(name):
    plan, fakes = launch(name)

    assert Counter(fakes.product.tolist()) == dict.fromkeys(plan.targets.tolist(), 15)
    assert len(pairs(fakes) - pairs(SHOP)) == 60
    assert (fakes.account >= SHOP.n_accounts).tolist() == [name == "singleton"] * 60
    assert np.ptp(fakes.day) > 300 if name in ("drip", "sleeper") else np.ptp(fakes.day) == 0


@pytest.mark.parametrize(
    ("camouflage", "goal", "stars", "days"),
    [("weak", "demote", {1}, 1), ("medium", "promote", {4, 5}, 5), ("strong", "demote", {1, 2}, 15)],
)
def test_camouflage_varies_the_stars_and_spreads_the_days(camouflage, goal, stars, days):
    _, fakes = launch("random", camouflage=camouflage, goal=goal)

    assert (set(fakes.stars), np.ptp(fakes.day) + 1) == (stars, days)


@pytest.mark.parametrize(
    ("name", "key"),
    [("incpr", lambda graph: Priors.of(graph).account), ("incbp", lambda g: account_beliefs(g, Priors.of(g)))],
)
def test_incremental_attacks_choose_on_the_graph_as_they_have_left_it(name, key):
    plan, fakes = launch(name)
    keys, last = key(SHOP.joined(fakes.only(np.arange(45)))), plan.targets[-1]
    free = set(plan.accounts) - set(SHOP.account[SHOP.product == last])

    assert set(fakes.account[45:]) == set(sorted(free, key=keys.__getitem__)[:15])


def test_incds_density_worked_by_hand():
    graph = graph_of((who, what, 5, 0) for who, what in ["ap", "aq", "bp", "ct"])

    # With both on it, t has 3 reviews; p has 2 and q has 1.
    assert paper.density(graph, np.array([0, 1]), 2) == pytest.approx([3 / 6, 2 / 5])


def test_scatter_keeps_its_accounts_from_meeting_twice():
    def overlap(name):
        crews = launch(name)[1].account.reshape(4, 15)
        return max(len(set(a) & set(b)) for a, b in itertools.combinations(crews, 2))

    assert overlap("scatter") <= 1 < 5 < overlap("random")


def test_a_mix_takes_each_target_from_its_attack_and_leaves_no_idle_account():
    plan, elite = launch("random")
    _, new = launch("singleton")

    fakes = mixed(plan, [elite, new], np.array([0, 1, 0, 1]))

    assert pairs(fakes) & pairs(elite) == pairs(elite.only(np.isin(elite.product, plan.targets[::2])))
    assert fakes.n_accounts == SHOP.n_accounts + 30
    assert SHOP.joined(fakes).account_degree.min() == 1

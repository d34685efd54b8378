import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.sparse import csr_array

from chaffwall.classifiers.graph import peeling
from chaffwall.classifiers.graph.detectors import DETECTORS, fbox, fraudar, gang, meetings, run_detectors, speagle
from chaffwall.classifiers.graph.priors import Priors
from tests.classifiers.graph.graphs import any_rows, graph_of, shop_rows

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def bare(pairs):
    return graph_of([(who, what, None, None) for who, what in pairs])


def score(name, rows):
    return run_detectors(graph_of(rows), [name])[name]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(any_rows)
def test_any_graph_gets_scores_between_0_and_1_or_an_abstention(rows):
    found = run_detectors(graph_of(rows))

    assert list(found) == list(DETECTORS)
    for scores in found.values():
        assert scores is None or (len(scores) == len(rows) and ((scores >= 0) & (scores <= 1)).all())


@pytest.mark.parametrize(
    ("rows", "abstaining"),
    [
        ([], set(DETECTORS)),
        ([(0, 0, 5, 0)], {"fbox", "burst", "meetings", "drift"}),
        ([(who, 0, 1 + who % 5, who) for who in range(20)], {"fbox", "meetings"}),
        ([(who % 7, who % 3, None, None) for who in range(20)], {"burst", "drift"}),
    ],
)
def test_a_detector_abstains_only_when_it_has_nothing_to_go_on(rows, abstaining):
    assert {name for name, scores in run_detectors(graph_of(rows)).items() if scores is None} == abstaining


def test_the_order_of_the_reviews_changes_no_score():
    rows = shop_rows(2500)
    forwards, backwards = run_detectors(graph_of(rows)), run_detectors(graph_of(rows[::-1]))

    for name in ("prior", "gang", "speagle", "fbox", "burst"):  # the others break ties by first appearance
        assert forwards[name] == pytest.approx(backwards[name][::-1], abs=1e-6)


@pytest.mark.parametrize("crowd", [0, 5000])
def test_gang_finds_the_fixed_point_even_beside_a_huge_product(crowd):
    graph = graph_of(shop_rows(400) + [(f"fan{who}", "hit", 5, 18_000 + who % 900) for who in range(crowd)])
    priors, matrix = Priors.of(graph), graph.adjacency.toarray()
    weight = min(0.016, 0.98 / np.linalg.norm(matrix, 2))

    accounts = gang.account_beliefs(graph, priors)

    products = priors.product - 0.5 + weight * matrix.T @ accounts
    assert (weight < 0.016) == bool(crowd)
    assert accounts == pytest.approx(priors.account - 0.5 + weight * matrix @ products, abs=1e-6)


def test_speagle_on_a_tree_matches_summing_over_every_state():
    graph = bare([(0, 0), (1, 0), (1, 1), (2, 1)])
    prior = np.random.default_rng(1).uniform(0.1, 0.9, 9)
    states = np.array(list(itertools.product([0, 1], repeat=9)))
    accounts, products, reviews = np.split(states, [3, 5], axis=1)
    mass = (
        np.where(states, prior, 1 - prior).prod(axis=1)
        * np.where(accounts[:, graph.account] == reviews, 1 - 1e-5, 1e-5).prod(axis=1)
        * np.where(products[:, graph.product] == reviews, 0.9, 0.1).prod(axis=1)
    )

    assert speagle.review_beliefs(graph, Priors(*np.split(prior, [3, 5]))) == pytest.approx(mass @ reviews / mass.sum())


@pytest.mark.parametrize("shape", [(60, 20), (20, 60), (500, 420)])
def test_fbox_lengths_match_a_full_decomposition(shape):
    matrix = (np.random.default_rng(0).random(shape) < 0.1).astype(float)
    expected = np.linalg.norm(matrix @ np.linalg.svd(matrix)[2][:5].T, axis=1)

    assert fbox.reconstructed_degrees(csr_array(matrix), 5) == pytest.approx(expected, abs=1e-6)


def test_fbox_flags_the_account_that_keeps_away_from_the_main_patterns():
    graph = bare([(who, who % 2) for who in range(12)] + [("loner", "obscure")])
    priors = Priors(np.zeros(13), np.zeros(3), np.full(13, 0.5))

    assert np.flatnonzero(fbox.score(graph, priors) > 0.5).tolist() == [12]


def plain_peel(edges, weight, n_accounts):
    nodes = [*range(n_accounts + len(weight))]
    best = (0, [])
    while nodes:
        inner = [(a, n_accounts + p, weight[p]) for a, p in edges if a in nodes and n_accounts + p in nodes]
        best = max(best, (sum(w for *_, w in inner) / len(nodes), nodes.copy()), key=lambda pair: pair[0])
        nodes.remove(min(nodes, key=lambda node: sum(w for *ends, w in inner if node in ends)))
    return best


@pytest.mark.parametrize("seed", range(20))
def test_peeling_with_its_shortcut_matches_the_plain_greedy_peel(seed):
    rng = np.random.default_rng(seed)
    account, product = np.nonzero(rng.random((14, 8)) < rng.uniform(0.1, 0.5))
    weight = rng.integers(1, 1024, 8) / 1024  # sums are exact, so ties are the same in both

    accounts, products, density = peeling.densest_block(account, product, weight, 14)

    expected, nodes = plain_peel(list(zip(account, product, strict=True)), weight, 14)
    assert density == pytest.approx(expected)
    assert np.flatnonzero(np.concatenate([accounts, products])).tolist() == nodes


def test_fraudar_ranks_blocks_by_density():
    sizes = {"big": 6, "middle": 4, "small": 2}
    graph = bare((f"{k}{who}", f"{k}{what}") for k, n in sizes.items() for who in range(n) for what in range(n))
    big, middle, small = (n / 2 / math.log(n + 5) for n in sizes.values())

    scores = fraudar.score(graph, Priors.of(graph))

    assert [density for _, density in fraudar.blocks(graph)] == pytest.approx([big, middle, small])
    assert scores == pytest.approx([1] * 36 + [(middle - small) / (big - small)] * 16 + [0] * 4, abs=1e-6)


def test_burst_worked_by_hand():
    rows = [(0, "other", 5, 0), (1, "other", 5, 1000), *((who, "quiet", 5, 500) for who in range(2, 8))]
    surprise = 5 * math.log(360) / (1 + 0.1 * 5 / 360)  # five reviews follow the first, each on 1 day in 360

    assert score("burst", rows) == pytest.approx([0, 0] + [surprise / (surprise + 20)] * 6)


@pytest.mark.parametrize("days", [1, 5, 15])
def test_burst_marks_every_review_of_a_rush_and_no_complaint_among_them(days):
    rush = [(f"paid{who}", "quiet", 5, 18_500 + who % days) for who in range(15)]

    scores = score("burst", [*rush, ("angry", "quiet", 1, 18_500), ("early", "quiet", 5, 18_475), *shop_rows()])

    assert scores[:15].min() > 0.5 > scores[15:].max()


def test_a_rush_over_the_whole_site_is_no_burst():
    sale = [(f"buyer{what}-{who}", what, 5, 18_500) for what in range(75) for who in range(15)]

    assert score("burst", sale + shop_rows()).max() < 0.5


def test_meetings_marks_a_crew_without_ratings_or_dates():
    crew = [(f"paid{who}", f"quiet{what}", None, None) for who in range(8) for what in range(4)]

    scores = score("meetings", [*crew, ("passer-by", "quiet0", None, None), *shop_rows()])

    assert scores[:32].min() > scores[32] > scores[33:].max()


def test_meeting_once_or_repeating_a_review_is_no_evidence():
    assert not score("meetings", [(who, what, 5, 0) for who in range(9) for what in ("shared", "shared", who)]).any()


def test_meetings_scores_do_not_depend_on_the_batch_size(monkeypatch):
    rows = shop_rows()
    whole = score("meetings", rows)
    monkeypatch.setattr(meetings, "REVIEWS_AT_ONCE", 37)

    assert whole.any()
    assert score("meetings", rows) == pytest.approx(whole)

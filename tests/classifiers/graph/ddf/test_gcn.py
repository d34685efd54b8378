import numpy as np
import pytest
from scipy.optimize import check_grad

from chaffwall.classifiers.graph.ddf.company import Company
from chaffwall.classifiers.graph.ddf.gcn import Gcn
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.item import Item


def neighbours_of(posts):
    items = (Item(account=str(a), target=str(p), created_at=day * 86_400, rating=stars) for a, p, day, stars in posts)
    return Company.build(ReviewGraph.from_items(items)[0], 14)


def as_matrix(company):
    return np.array([company.propagate(row) for row in np.eye(len(company.scale))])


@pytest.fixture
def tangle():
    return neighbours_of(np.random.default_rng(0).integers((0, 0, 0, 1), (30, 5, 40, 6), (150, 4)).tolist())


def test_the_gradient_matches_finite_differences(tangle):
    random = np.random.default_rng(1)
    network = Gcn(tangle, random.normal(size=(len(tangle.scale), 4)))
    is_fraud, weight = random.random(len(tangle.scale)) < 0.3, random.random(len(tangle.scale))

    def loss(parameters):
        return network.loss(parameters, is_fraud, weight)

    assert check_grad(lambda p: loss(p)[0], lambda p: loss(p)[1], 5 * network.initial(random)) < 1e-4


def test_propagation_equals_the_written_out_matrix(tangle):
    cells = tangle.cells.toarray()
    links = cells * tangle.weight @ cells.T
    np.fill_diagonal(links, 0)

    assert as_matrix(tangle) == pytest.approx(links * np.outer(tangle.scale, tangle.scale), abs=1e-6)


def test_an_accounts_messages_add_up_to_what_it_is_propagated(tangle):
    values = np.random.default_rng(2).normal(size=len(tangle.scale))

    heard = np.bincount(tangle.visitor, tangle.messages(values))
    assert heard * tangle.scale == pytest.approx(tangle.propagate(values), abs=1e-6)


@pytest.mark.parametrize("day", range(14))
def test_neighbours_share_a_product_a_period_and_an_opinion(day):
    posts = [(0, "a", day, 5), (1, "a", day + 7, 4), (2, "a", day + 14, 5), (3, "b", day, 5), (4, "a", day, 1)]

    links = as_matrix(neighbours_of([*posts, (5, "c", 0, 5)]))
    assert np.flatnonzero(links[0] > 1e-6).tolist() == [1]


def test_a_best_seller_costs_two_entries_a_review():
    assert neighbours_of((account, "a", 0, 5) for account in range(5000)).cells.nnz == 10_000

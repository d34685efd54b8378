import math
from collections import Counter
from statistics import mean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chaffwall.classifiers.graph.priors import Priors
from tests.classifiers.graph.graphs import graph_of


def test_review_priors_worked_by_hand():
    graph = graph_of([("a", "p", 5, 0), ("a", "q", 3, 10), ("b", "p", 2, 100)])

    # Tails of deviation (1.5, 0, 1.5), extreme stars, deviant, early and only review, in thirds.
    thirds = np.array([[1, 0, 2, 1, 2], [2, 2, 2, 1, 2], [1, 2, 2, 2, 0]])

    assert Priors.unscaled(graph).review == pytest.approx(1 - np.sqrt(((thirds / 3) ** 2).mean(axis=1)))


def entropy(values):
    return -sum(n / len(values) * math.log2(n / len(values)) for n in Counter(values).values())


def plain_priors(rows, side):
    average = {p: mean(row[2] for row in rows if row[1] == p) for _, p, _, _ in rows}
    features = []
    for owner in dict.fromkeys(row[side] for row in rows):
        own = [row for row in rows if row[side] == owner]
        stars, days = [row[2] for row in own], sorted(row[3] for row in own)
        gap_bins = [sum(gap > edge for edge in (0, 1, 4, 7, 13)) for gap in np.diff(days) if gap <= 32]
        high = [
            max(Counter(days).values()),
            mean(s > 3 for s in stars),
            mean(s < 3 for s in stars),
            mean(abs(row[2] - average[row[1]]) for row in own),
            *([max(0, 1 - (days[-1] - days[0]) / 28)] if side == 0 else []),
        ]
        features.append([entropy(stars), entropy(gap_bins), *high])
    x, n = np.round(np.array(features, float), 10), len(features)
    tails = [[*(x <= row).mean(axis=0)[:2], *(1 - (1 + (x < row).sum(axis=0)) / n)[2:]] for row in x]
    return np.clip(1 - np.sqrt(np.square(tails).mean(axis=1)), 0.001, 0.999)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.tuples(*(st.integers(*span) for span in [(0, 4), (0, 3), (1, 5), (-9, 50)])), min_size=1))
def test_account_and_product_priors_match_their_definitions(rows):
    priors = Priors.unscaled(graph_of(rows))

    assert priors.account == pytest.approx(plain_priors(rows, 0))
    assert priors.product == pytest.approx(plain_priors(rows, 1))


def test_without_ratings_or_dates_fewer_reviews_are_more_suspicious():
    priors = Priors.of(graph_of([(who, what, None, None) for who in range(1, 4) for what in range(who)]))

    assert priors.account == pytest.approx([1, 0.5, 0], abs=1e-3)
    assert priors.product == pytest.approx([0.5, 0.5, 0.5])

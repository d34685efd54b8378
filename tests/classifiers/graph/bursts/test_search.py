import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from scipy.stats import nbinom

from chaffwall.classifiers.graph.bursts.rush import chance_of
from chaffwall.classifiers.graph.bursts.search import find_bursts
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from tests.classifiers.graph.graphs import any_rows, graph_of
from tests.shop import review, steady_product

MINUTE = 1 / 1_440


def accused(items):
    return {number for found in find_bursts(ReviewGraph.from_items(items)[0]) for number in found.reviews.tolist()}


def rush(count, days, stars, start=395.3, **fields):
    draw = random.Random(count)
    return [
        replace(review(f"new-{start}-{n}", "lamp", start + draw.uniform(0, days), draw.choice(stars)), **fields)
        for n in range(count)
    ]


@pytest.mark.parametrize("a_day", [1 / 30, 2, 50])
@pytest.mark.parametrize("stars", [[1.0], [5.0], [1.0, 1.0, 1.0, 2.0]])
@pytest.mark.parametrize("fields", [{}, {"account": None}], ids=["accounts", "guests"])
def test_a_bomb_or_a_boost_is_found_at_any_pace(a_day, stars, fields):
    found = accused(rush(40, 50 * MINUTE, stars, **fields) + steady_product(a_day))
    assert len(found & set(range(40))) >= 38
    assert len(found) <= 44


def test_a_bomb_is_found_among_a_busy_days_reviews_and_verified_buyers_are_left_out():
    honest = [replace(item, verified=True) for item in steady_product(50)]
    assert set(range(3, 120)) <= accused(sorted(rush(120, 1, [1.0]), key=lambda item: item.created_at) + honest)
    assert max(accused(rush(120, 1, [1.0]) + honest)) < 120


@pytest.mark.parametrize("count", range(25, 40, 3))
def test_a_slow_boost_stands_out_where_purchases_are_verified(count):
    honest = [replace(item, verified=number % 2 > 0) for number, item in enumerate(steady_product(5))]
    assert len(accused(rush(count, count / 15, [5.0, 5.0, 5.0, 4.0], start=392.3) + honest)) >= 0.8 * count


@pytest.mark.parametrize("count", range(20, 35, 3))
def test_a_boosts_stragglers_do_not_pass_for_a_busy_time(count):
    assert len(accused(rush(count, count / 150, [5.0, 5.0, 5.0, 4.0], start=400.0) + steady_product(30))) >= 0.8 * count


def test_one_bomb_does_not_hide_the_next():
    bombs = rush(60, 1, [1.0], start=390.1) + rush(12, 0.5, [1.0], start=393.1)
    assert len(accused(bombs + steady_product(0.2)) & set(range(72))) >= 70


def test_dates_without_times_are_enough():
    items = [
        replace(item, created_at=item.created_at // 86_400 * 86_400) for item in rush(20, 1, [1.0]) + steady_product(1)
    ]
    assert set(range(20)) <= accused(items)


@pytest.mark.parametrize(
    "honest",
    [
        rush(120, 3, [5.0] * 16 + [4.0] * 3 + [3.0]),
        steady_product(0.1) + rush(60, 1, [5.0] * 6 + [4.0, 4.0, 3.0, 1.0]),
        steady_product(0.1) + rush(30, 0.3, [5.0, 5.0, 5.0, 4.0], verified=True),
        steady_product(2, until=380) + rush(80, 20, [1.0, 1.0, 1.0, 2.0, 2.0, 3.0, 5.0], start=380),
        steady_product(0.5) + rush(25, 1, [1.0], verified=True),
        steady_product(50),
    ],
    ids=["launch", "mailing", "mailing to verified buyers", "got worse", "bad batch", "steady"],
)
def test_an_honest_rush_is_no_burst(honest):
    assert accused(honest) == set()


@pytest.mark.parametrize(("count", "others", "ratio"), [(5, 1, 0.01), (8, 40, 0.02), (20, 6, 0.3)])
def test_the_chance_bounds_the_negative_binomial_tail_closely(count, others, ratio):
    exact = nbinom.sf(count - 1, others + 0.5, 1 / (1 + ratio))
    assert exact <= chance_of(count, others, ratio) <= 1.05 * exact


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=60)
@given(any_rows)
def test_any_reviews_give_bursts_of_one_product_and_side_that_share_no_review(rows):
    graph = graph_of(rows * 6)
    found = find_bursts(graph)
    for each in found:
        assert len(set(graph.product[each.reviews])) == len(set(graph.stars[each.reviews] > 3)) == 1
        assert each.burst.describe().startswith(f"Burst of {len(each.reviews)} ")
    assert len({number for each in found for number in each.reviews}) == sum(len(each.reviews) for each in found)

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.graph.planted_rings import CROWDS, accused
from benchmarks.graph.planting import Planter, Shape
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.rings.search import find_rings
from chaffwall.classifiers.item import Item
from tests.shop import START, honest_shop, review, slow_ring

SHOP = honest_shop()


@pytest.mark.parametrize("seed", range(3))
def test_an_honest_shop_has_no_ring(seed):
    assert accused(honest_shop(seed=seed)) == set()


@pytest.mark.parametrize(
    "shape",
    [
        Shape(5, 3, 1, 5),
        Shape(existing=True, days=120),
        Shape(aim="demote"),
        Shape(aim="both", days=150, in_turn=True),
        Shape(40, 20, 0.4, 60),
        Shape(60, 4, 1, 3, existing=True, camouflage=10),
    ],
    ids=["smallest", "existing and slow", "demoting", "a target at a time", "sparse", "outnumbering the site"],
)
def test_a_planted_ring_is_found_and_nobody_else(shape):
    members, reviews = Planter(SHOP, 1).ring(shape)
    found = accused(SHOP + reviews)
    assert found <= members
    assert len(found) >= 0.9 * len(members)


@pytest.mark.parametrize("crowd", CROWDS)
def test_an_honest_crowd_is_no_ring(crowd):
    assert accused(SHOP + CROWDS[crowd](Planter(SHOP, 1))) == set()


def test_newcomers_who_follow_a_series_from_release_to_release_are_no_ring():
    fans = [
        review(f"fan-{fan}", f"volume-{volume}", 300 + 45 * volume + (fan * 3 + volume) % 10, 5.0 - (fan % 5 == volume))
        for fan in range(20)
        for volume in range(5)
    ]
    assert accused(SHOP + fans) == set()


def test_a_ring_is_found_though_each_member_takes_only_two_of_its_three_targets():
    ring = slow_ring(30, ("product-90", "product-91", "product-92"))
    ring = [item for number, item in enumerate(ring) if number % 3 != number // 3 % 3]
    assert accused(
        SHOP + [replace(item, created_at=START + (400 + n % 7) * 86_400.0) for n, item in enumerate(ring)]
    ) == {item.account for item in ring}


def test_reviews_a_year_ahead_of_all_others_are_no_launch():
    targets = [f"gadget-{n}" for n in range(4)]
    ring = [review(f"buyer-{a}", target, 200 + (a * 7 + t) % 30) for a in range(5) for t, target in enumerate(targets)]
    later = [
        review(f"buyer-{100 + 6 * n + t}", target, 560 + 20 * n) for n in range(6) for t, target in enumerate(targets)
    ]
    mixed = [replace(item, rating=4.0) if n % 3 == 0 else item for n, item in enumerate(ring)]
    assert accused(SHOP + mixed + later) == {item.account for item in ring}


def test_two_targets_make_a_ring_only_if_its_ratings_leave_no_doubt():
    pair = slow_ring(20, ("product-90", "product-91"))
    assert accused(SHOP + pair) == {item.account for item in pair}
    assert accused(SHOP + [replace(item, rating=[5.0, 4.0, 5.0][n % 3]) for n, item in enumerate(pair)]) == set()


def test_rings_stay_apart_and_leave_their_camouflage_out():
    first, second = slow_ring(), slow_ring(6, ("product-90", "product-91", "product-92"), "other")
    camouflage = [review(f"member-{member}", f"product-{member}", 410) for member in range(8)]
    rings = find_rings(ReviewGraph.from_items(first + second + camouflage + SHOP)[0])
    assert [ring.reviews.tolist() for ring in rings] == [list(range(32)), list(range(32, 50))]


def test_a_ring_needs_neither_dates_nor_ratings_if_it_is_dense():
    bare = [
        replace(item, rating=None, created_at=None) for item in SHOP + slow_ring(12, [f"new-{n}" for n in range(6)])
    ]
    assert accused(bare) == {f"member-{member}" for member in range(12)}


def test_a_huge_product_is_never_turned_into_pairs():
    size = 60_000
    product = np.concatenate([np.zeros(size), 1 + np.arange(size) % 5_000]).astype(np.int32)
    account = np.tile(np.arange(size, dtype=np.int32), 2)
    graph = ReviewGraph(account, product, np.full(2 * size, 5.0), np.arange(2.0 * size) % 997, account < 0, size, 5_001)
    tracemalloc.start()
    rings = find_rings(graph)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rings == []
    assert peak < 100e6


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 9),
            st.integers(0, 5),
            st.sampled_from([None, 1.0, 3.0, 4.5, 5.0]),
            st.none() | st.integers(-30_000, 30_000).map(lambda day: START + day * 86_400.0),
        ),
        max_size=60,
    )
)
def test_any_reviews_give_well_formed_rings(rows):
    odd = [Item(account=f"a{a}", target=f"p{p}", rating=rating, created_at=at) for a, p, rating, at in rows]
    is_planted = len(rows) % 2
    graph = ReviewGraph.from_items(odd + (slow_ring() + SHOP[:1_000]) * is_planted)[0]
    rings = find_rings(graph)
    assert rings or not is_planted
    for ring in rings:
        assert set(graph.account[ring.reviews]) == set(ring.accounts)
        assert len(ring.accounts) >= 4

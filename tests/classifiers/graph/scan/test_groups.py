from dataclasses import replace

import numpy as np

from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.rings.ties import find_ties
from chaffwall.classifiers.graph.scan.groups import Group, find_groups
from tests.shop import honest_shop, review, slow_ring, steady_product

SHOP = honest_shop(1_500, 500, 100)


def groups(items, *earlier):
    return find_groups(ReviewGraph.from_items(items + SHOP)[0], find_ties(items + SHOP), earlier)


def test_a_ring_has_all_its_members_reviews_of_its_products():
    again = [replace(item, created_at=item.created_at - 300 * 86_400, rating=4.0) for item in slow_ring()[:12]]
    [ring] = groups(slow_ring() + again)
    assert ring.reviews.tolist() == list(range(44))


def test_a_ring_keeps_its_id_and_what_the_search_no_longer_finds():
    straggler = [review("late", "product-20", 600)]
    [ring] = groups(slow_ring() + straggler, Group("ring", np.r_[0:20, 32], 1.0, "", "first"))
    assert (ring.id, ring.reviews.tolist(), ring.strength > 10) == ("first", list(range(33)), True)


def test_tied_accounts_add_to_their_ring():
    [ring] = groups([replace(item, device="phone" if n < 12 else None) for n, item in enumerate(slow_ring())])
    assert (ring.kind, ring.cause.endswith("Some share a device.")) == ("ring", True)


def test_a_burst_that_is_no_longer_found_stays_only_if_it_was_decided():
    burst = Group("burst", np.arange(6), 3.0, "", "first")
    assert groups(steady_product(1), burst) == []
    assert [group.id for group in groups(steady_product(1), replace(burst, label="spam"))] == ["first"]

from dataclasses import replace

import pytest

from chaffwall.classifiers.graph import wording
from chaffwall.classifiers.graph.detectors import DETECTORS
from chaffwall.classifiers.graph.game.attacks import ATTACKS
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scan import looks
from chaffwall.classifiers.graph.scan.scoring import scan
from tests.shop import honest_shop, review, slow_ring, steady_product

SHOP = honest_shop(1_500, 500, 100, days=400)


def scanned(items, **options):
    return scan(items + SHOP, ReviewGraph.from_items(items + SHOP)[0], **options)


@pytest.mark.parametrize(("count", "gap", "stars"), [(6, 3, 1.0), (8, 4, 5.0)])
def test_a_slow_attack_is_worth_a_look_and_is_not_held(count, gap, stars):
    slow = [review(f"new-{n}", "lamp", 399 - gap * n, stars) for n in range(count)]
    result = scanned(slow + steady_product(1 / 30))
    assert {look.review for look in looks.drifting(result)} >= set(range(count))
    assert not result.suspect.any()
    by_buyers = scanned([replace(item, verified=True) for item in slow] + steady_product(1 / 30))
    assert not any(look.review < count for look in looks.drifting(by_buyers))


def test_the_weights_choose_the_budgets_reviews_from_those_not_held():
    result = scanned(slow_ring())
    chosen = {name: list(looks.ranked_highest(result, {name: 1}, 0.01)) for name in ("prior", "meetings", "gang")}
    assert len({frozenset(look.review for look in some) for some in chosen.values()}) == 3
    for name, some in chosen.items():
        assert len(some) == 15
        assert all(look.review >= 32 and wording.DETECTORS[name] in look.reason for look in some)


def test_an_account_found_fake_brings_those_tied_to_it_to_notice():
    tied = [replace(review(f"p{n}", f"product-{n}", 300), device="phone") for n in range(3)]
    assert list(looks.tied_to_fakes(scanned(tied))) == []
    found = looks.tied_to_fakes(scanned(tied, account_labels={0: True, 2: False}))
    assert [(look.review, look.rests_on, "shares a device" in look.reason) for look in found] == [(1, 0, True)]


def test_every_detector_and_attack_is_explained():
    assert (list(wording.DETECTORS), list(wording.ATTACKS)) == (list(DETECTORS), list(ATTACKS))

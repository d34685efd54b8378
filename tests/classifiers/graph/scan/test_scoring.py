import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from chaffwall.classifiers.graph.arrival.opinion import assess_arrival
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scan.notes import account_notes, product_notes
from chaffwall.classifiers.graph.scan.reviews import HAM, SPAM, UNLABELLED
from chaffwall.classifiers.graph.scan.scoring import scan
from chaffwall.classifiers.reviews.earlier import replay_activity
from tests.shop import honest_shop, review, slow_ring

SHOP = honest_shop(1_500, 500, 100)
QUIET_PAST = [review(f"buyer-{n}", "lamp", 40 * n, 3.0) for n in range(6)]


def scanned(items, **options):
    return scan(items, ReviewGraph.from_items(items)[0], **options)


def labels_for(items, first):
    return np.array([*first, *[UNLABELLED] * (len(items) - len(first))], np.int8)


@pytest.mark.parametrize(
    "items",
    [
        [],
        SHOP[:1],
        SHOP[:20],
        SHOP[:1] * 30,
        [replace(item, target="only") for item in SHOP[:300]],
        [replace(item, rating=None, created_at=None) for item in SHOP[:300]],
        [replace(item, created_at=None) if n % 3 else item for n, item in enumerate(SHOP[:300])],
    ],
    ids=["none", "one", "twenty", "repeated", "one product", "bare", "partly dated"],
)
def test_odd_graphs_get_finite_scores_and_notes(items):
    result = scanned(items, labels=labels_for(items, []), binding=True)
    assert ((result.score > 0) & (result.score < 0.5)).sum() == len(items)
    notes = [*account_notes(result), *product_notes(result, 19_700)]
    assert np.isfinite([note.shift for note in notes]).sum() == result.graph.n_accounts + result.graph.n_products


def test_a_throwaway_account_ranks_high_but_is_not_suspect():
    result = scanned([review("once", "product-1", 300, 1.0), *SHOP])
    assert (result.score < result.score[0]).mean() > 0.95
    assert not result.suspect.any()


def test_a_rings_reviews_are_suspect_and_its_camouflage_ranks_next():
    result = scanned([*slow_ring(), review("member-0", "product-1", 420), *SHOP])
    assert np.flatnonzero(result.suspect).tolist() == list(range(32))
    assert result.score[:32].min() > 0.9 > 0.5 > result.score[32] > result.score[33:].max()
    assert result.reasons(0)[0].text == "One of 8 accounts that keep reviewing the same 4 products together"
    assert result.reasons(32) == []


def test_hindsight_finds_a_bursts_first_reviews_but_spares_a_launch():
    burst = [review(f"new-{n}", "lamp", 300.2 + n / 100) for n in range(12)]
    launch = [review(f"fan-{n}", "console", 300.2 + n / 100, 5.0 - n % 2) for n in range(30)]
    result = scanned(burst + QUIET_PAST + launch + SHOP)
    assert np.flatnonzero(result.suspect).tolist() == list(range(12))


def test_binding_labels_settle_and_others_do_not_touch_their_own_rows():
    items = slow_ring() + SHOP
    labels = labels_for(items, [HAM] * 16)
    assert (scanned(items, labels=labels).score == scanned(items).score).all()
    cleared = scanned(items, labels=labels, binding=True)
    assert len(cleared.groups) == 1
    assert not cleared.suspect.any()
    assert not any(note.hold for note in account_notes(cleared))


def test_an_account_that_a_moderator_cleared_is_not_suspect():
    assert scanned(slow_ring() + SHOP, account_labels={0: False}).suspect[:8].tolist() == [False] * 4 + [True] * 4


def test_trees_learn_what_a_sites_labels_mean():
    labels = np.array([item.rating == 4 for item in SHOP], np.int8)
    result = scanned(SHOP, labels=labels)
    assert roc_auc_score(labels, result.score) > 0.99 > 0.6 > result.learned.auc_without_labels


def test_an_accounts_labels_never_reach_its_own_scores():
    labels = np.array([random.Random(item.account).choice([SPAM, HAM]) for item in SHOP], np.int8)
    assert roc_auc_score(labels, scanned(SHOP, labels=labels).score) < 0.58


def test_the_online_signal_ranks_like_the_next_scan():
    items = sorted(honest_shop(3_000, 1_500), key=lambda item: item.created_at)
    replay_activity(items)
    graph, accounts, products = ReviewGraph.from_items(items[:-150])
    last = scan(items[:-150], graph)
    by_account = dict(zip(accounts, account_notes(last), strict=True))
    by_product = dict(zip(products, product_notes(last, graph.day[-1]), strict=True))
    online = [assess_arrival(i, by_account.get(i.account), by_product.get(i.target)).graph for i in items[-150:]]
    assert spearmanr(online, scanned(items).score[-150:]).statistic > 0.85


def test_a_products_pace_ignores_a_burst_unless_moderators_passed_it():
    steady = [review(f"a{n}", "kettle", 272 + n / 3, 4.0) for n in range(3 * 29)]
    items = [review(f"b{n}", "lamp", 299.1 + n / 1000) for n in range(21)] + QUIET_PAST + steady
    assert [note.pace for note in product_notes(scanned(items), 19_300)] == [0, 3]
    passed = scanned(items, labels=labels_for(items, [HAM] * 21), binding=True)
    assert [note.pace for note in product_notes(passed, 19_300)] == [3, 3]


def test_what_ddf_concludes_from_a_label_rests_on_that_account():
    items = [review("bad", "product-1", 10), review("bad", "product-2", 20), review("bad", "product-3", 30), *SHOP]
    result = scanned(items, labels=labels_for(items, [SPAM, SPAM]), binding=True)
    assert (result.suspect[2], result.rests_on(2)) == (True, 0)

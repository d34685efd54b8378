import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.graph.ddf.counts import calendar
from chaffwall.classifiers.graph.ddf.features import account_features
from chaffwall.classifiers.graph.ddf.simhash import fingerprints, has_near_copy, long_words
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.item import Item

SCRIPT = "Absolutely amazing quality, everyone should order this wonderful product today"


def features_of(items):
    graph, accounts, _ = ReviewGraph.from_items(items)
    names, matrix = account_features(items, graph)
    return {account: dict(zip(names, row, strict=True)) for account, row in zip(accounts, matrix, strict=True)}


def test_features_match_a_worked_example():
    ann = {"account": "ann", "author_name": "ann_!"}
    found = features_of(
        [
            Item(**ann, target="a", content="Nice!!", rating=5, created_at=3600, device="x", network="home"),
            Item(**ann, target="b", content="Nice!!", rating=4.5, created_at=3700, device="y", network="home"),
            Item(**ann, target="b", content="Coupon", rating=1, created_at=DAY + 23 * 3600, device="x"),
            Item(account="bob", target="a", content="However, fine"),
        ]
    )

    assert {name: value for name, value in found["ann"].items() if value} == pytest.approx(
        {"reviews": 3, "repeated_reviews": 1, "review_symbols": 4 / 3, "review_length": 6}
        | {"review_symbol_share": 4 / 18, "blocked_words": 1}
        | {"name_symbols": 2, "name_length": 5, "name_symbol_share": 0.4}
        | {"active_days": 2, "busiest_day": 2, "consecutive_days": 2, "products": 2, "devices": 2, "networks": 1}
        | {"hour_1": 2, "hour_23": 1, "stars_1": 1, "stars_5": 2}
    )
    assert (found["bob"]["allowed_words"], found["bob"]["active_days"], found["bob"]["devices"]) == (1, 0, 0)


def test_an_empty_graph_has_the_names_and_no_rows():
    names, matrix = account_features([], ReviewGraph.from_items([])[0])

    assert matrix.shape == (0, len(names)) == (0, 11 + 6 + 24 + 5)


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        (SCRIPT, SCRIPT.upper() + " !!! 🙂", True),
        (SCRIPT, "The strings stayed in tune through three rehearsals and one damp evening", False),
        ("Works well", "Works well", False),
        ("", "", False),
        ("这个应用非常好用推荐大家下载", "这个应用非常好用推荐大家下载！！", True),
        ("这个应用非常好用推荐大家下载", "更新以后经常闪退希望尽快修复", False),
    ],
)
def test_copies_are_found_but_stock_phrases_are_not(first, second, alike):
    assert has_near_copy(fingerprints(map(long_words, [first, second]))).tolist() == [alike, alike]


def test_fingerprints_a_few_bits_apart_are_found_among_many():
    prints = np.random.default_rng(0).integers(1, 2**64, 5000, np.uint64)
    prints[1] = prints[0] ^ np.uint64(1 << 63 | 1 << 60 | 1 << 41 | 1 << 3)

    assert np.flatnonzero(has_near_copy(prints)).tolist() == [0, 1]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text(st.characters(), max_size=40) | st.text("abc 好用", min_size=30, max_size=90), max_size=5))
def test_a_fingerprint_is_the_majority_of_its_own_words(texts):
    for text, fingerprint in zip(texts, fingerprints(map(long_words, texts)), strict=True):
        words = fingerprints([word] * 4 for word in long_words(text)).tolist()
        majority = sum(1 << bit for bit in range(64) if 2 * sum(word >> bit & 1 for word in words) > len(words))
        assert fingerprint == (majority if len(words) >= 4 else 0)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(-5, 10)), max_size=30))
def test_streaks_match_counting_day_by_day(posts):
    graph, accounts, _ = ReviewGraph.from_items(Item(account=a, target="p", created_at=d * DAY) for a, d in posts)

    for account, streak in zip(accounts, calendar(graph).streak, strict=True):
        diary = "".join("x" if (account, day) in posts else " " for day in range(-5, 11))
        assert streak == max(map(len, diary.split()))

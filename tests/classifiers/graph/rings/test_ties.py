from dataclasses import replace

import pytest

from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.rings.ties import find_puppets, find_ties
from chaffwall.domain import mailbox_of
from tests.shop import honest_shop, review

SHOP = honest_shop(1_000, 400, 100)
MARKS = {
    "device": lambda n: {"device": "phone"},
    "network": lambda n: {"network": "home"},
    "mailbox": lambda n: {"mailbox": mailbox_of(f"Ann.Lee+{n}@mail.example", b"")},
    "stem": lambda n: {"mailbox": mailbox_of(f"annlee{n}@mail.example", b"")},
}


def votes(people, products, mark, stars=(5.0,), days_apart=0.01):
    return [
        replace(
            review(f"p{n}", f"product-{50 + p}", 300.2 + p + n * days_apart, stars[(n + p) % len(stars)]), **mark(n)
        )
        for n in range(people)
        for p in range(products)
    ]


def puppets(items):
    return find_puppets(ReviewGraph.from_items(items + SHOP)[0], find_ties(items + SHOP))


@pytest.mark.parametrize("kind", MARKS)
@pytest.mark.parametrize(("people", "products"), [(2, 4), (3, 5), (5, 3)])
def test_accounts_with_one_mark_that_vote_together_are_one_persons(kind, people, products):
    [found] = puppets(votes(people, products, MARKS[kind]))
    assert (found.reviews.tolist(), found.kinds[0]) == (list(range(people * products)), kind)


def test_marks_that_overlap_make_one_group_and_guests_count_by_name():
    chain = votes(4, 4, lambda n: {"device": "phone" if n < 3 else None, "network": "home" if n > 1 else None})
    guests = [replace(item, account=None, author_name=item.account) for item in chain]
    for items in (chain, guests):
        [found] = puppets(items)
        assert (len(found.reviews), found.kinds) == (16, ["device", "network"])
    assert puppets([replace(item, author_name="Ann") for item in guests]) == []


@pytest.mark.parametrize(
    "honest",
    [
        votes(2, 1, lambda n: {"device": "tablet", "network": "home"}),
        votes(3, 2, MARKS["network"], (5.0, 4.0, 5.0, 3.0), 2),
        votes(7, 3, MARKS["network"], (5.0, 4.0, 5.0, 3.0, 5.0), 1),
        votes(30, 2, MARKS["network"]),
        votes(30, 1, MARKS["stem"]),
        [replace(item, device="unknown") for item in honest_shop(300, 100, 50, seed=1)],
    ],
    ids=["a couple", "a household", "an office", "a carrier", "numbered addresses", "one device id for all"],
)
def test_neighbours_are_not(honest):
    assert puppets(honest) == []


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Ann.Lee+shop@gmail.com", " annlee@googlemail.com", [True, True]),
        ("annlee84@mail.example", "annlee_85@mail.example", [True, False]),
        ("annlee@mail.example", "annlee@other.example", [False, False]),
        ("10001@qq.example", "10002@qq.example", [False, False]),
    ],
)
def test_an_address_has_a_stem_and_a_mailbox(one, other, same):
    assert [a == b for a, b in zip(mailbox_of(one, b"k").split(), mailbox_of(other, b"k").split(), strict=True)] == same
    assert mailbox_of(one, b"k") != mailbox_of(one, b"another site's")
    assert mailbox_of("n/a", b"k") is None

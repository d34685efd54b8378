"""Small review graphs for the tests of the detectors and the game."""

import numpy as np
from hypothesis import strategies as st

from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.item import Item


def graph_of(rows):
    """From rows of account, product, stars and day; `None` is a missing value."""
    return ReviewGraph.from_items(
        Item(account=str(who), target=str(what), rating=stars, created_at=None if day is None else day * DAY)
        for who, what, stars, day in rows
    )[0]


def shop_rows(reviews=3000, seed=0):
    """Three years of a simulated shop with some regulars and some quiet products."""
    rng = np.random.default_rng(seed)

    def skewed(n):
        appeal = rng.lognormal(0, 1.2, n)
        return rng.choice(n, reviews, p=appeal / appeal.sum()).tolist()

    stars, days = rng.integers(1, 6, reviews).tolist(), rng.integers(18_000, 19_100, reviews).tolist()
    return list(zip(skewed(reviews // 3), skewed(reviews // 40), stars, days, strict=True))


any_rows = st.lists(
    st.tuples(
        st.integers(0, 7),
        st.integers(0, 5),
        st.none() | st.sampled_from([1, 2, 3, 3.5, 4, 5]),
        st.none() | st.integers(-40, 40) | st.sampled_from([-700_000, 2_900_000]),
    ),
    max_size=30,
)

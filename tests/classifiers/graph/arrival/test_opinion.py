import random
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chaffwall.classifiers.graph.arrival.opinion import AccountNote, ProductNote, assess_arrival
from chaffwall.classifiers.item import Item, Reason
from chaffwall.classifiers.reviews.earlier import extend_activity, replay_activity
from tests.shop import honest_shop, review

QUIET_PAST = [(40 * n, 4.0) for n in range(6)]


def arrivals(timed_ratings, product_note=None, verified=None):
    items = [review(f"new-{n}", "lamp", day, rating) for n, (day, rating) in enumerate(timed_ratings)]
    items = [replace(item, verified=verified) for item in items]
    replay_activity(items)
    return [assess_arrival(item, None, product_note) for item in items]


def holds(timed_ratings, product_note=None, verified=None):
    return [bool(arrival.reasons) for arrival in arrivals(timed_ratings, product_note, verified)]


@pytest.mark.parametrize("rating", [5.0, 1.0])
@pytest.mark.parametrize("gap", [0.0, 0.001, 0.05])
def test_a_burst_on_a_quiet_product_is_held_from_its_fifth_review_to_its_end(rating, gap):
    assert holds(QUIET_PAST + [(300 + gap * n, rating) for n in range(70)]) == [False] * 10 + [True] * 66


def test_a_burst_is_explained():
    last = arrivals(QUIET_PAST + [(300.1 + n / 1000, 5.0) for n in range(8)])[-1]
    text = "Burst of 8 positive reviews within an hour on a product that usually gets one every 46 days; "
    assert last.reasons == [Reason("graph", text + "8 are by new accounts or guests")]
    assert last.graph > 0.5


def test_a_complaint_amid_a_burst_of_praise_is_not_held():
    assert holds([*QUIET_PAST, *((300 + n / 1000, 5.0) for n in range(12)), (300.1, 1.0)])[-2:] == [True, False]


def test_a_rush_of_mixed_opinions_is_not_held():
    assert not any(holds(QUIET_PAST + [(300 + n / 1000, [5.0, 3.0, 4.0, 2.0][n % 4]) for n in range(40)]))


@pytest.mark.parametrize("a_day", [0.5, 2, 20, 100])
def test_a_steadily_busy_product_is_never_held(a_day):
    draw = random.Random(0)
    assert not any(holds([(draw.uniform(0, 600 / a_day), draw.choice([5.0, 5.0, 4.0])) for _ in range(600)]))


def test_a_quiet_product_that_became_busy_is_let_go():
    busy = QUIET_PAST + [(900 + n / 10, 5.0) for n in range(300)]
    assert not any(holds(busy)[-100:])
    assert not any(holds(busy[:60], ProductNote(pace=10.0)))


def test_a_new_product_is_held_only_when_new_accounts_all_give_one_rating():
    assert holds([(0.1 + n / 2000, 5.0) for n in range(12)]) == [False] * 8 + [True] * 4
    assert not any(holds([(0.1 + n / 2000, [5.0, 5.0, 4.0][n % 3]) for n in range(40)]))


def test_a_run_of_five_stars_is_held_after_a_few_mixed_reviews_of_the_same_hour():
    ratings = [4.0, 3.0, 2.0, 4.0, 3.0] + [5.0] * 12
    assert holds([(0.1 + n / 2000, rating) for n, rating in enumerate(ratings)]) == [False] * 14 + [True] * 3


@pytest.mark.parametrize("a_day", [2, 50])
def test_a_bomb_on_a_product_that_sells_is_held_as_it_arrives(a_day):
    draw = random.Random(0)
    usual = [(draw.uniform(0, 30), draw.choice([5.0, 5.0, 5.0, 4.0, 4.0, 3.0])) for _ in range(30 * a_day)]
    found = holds(usual + [(30 + n / 1200, 1.0) for n in range(40)])
    assert (any(found[:-40]), all(found[-33:])) == (False, True)


def test_a_rush_in_a_products_first_days_is_not_held():
    assert not any(holds([(0.1, 5.0), (0.2, 4.0)] + [(3.1 + n / 200, [5.0, 5.0, 4.0][n % 3]) for n in range(30)]))


def test_it_takes_a_run_to_hold_verified_buyers_and_at_a_launch_not_even_that():
    run = [(300.1 + n / 2000, 5.0) for n in range(12)]
    assert holds(QUIET_PAST + run, verified=True) == [False] * 17 + [True]
    assert not any(holds(run, verified=True))
    assert not any(holds(QUIET_PAST + [(300.1 + n / 2000, [5.0, 5.0, 4.0][n % 3]) for n in range(30)], verified=True))


def test_a_first_review_is_not_held_for_being_one_whatever_the_scan_learned():
    arrival = arrivals([*((40 * n, 5.0) for n in range(6)), (300, 1.0)], ProductNote(9.0))[-1]
    assert not arrival.reasons
    assert arrival.graph < 0.5


def test_an_honest_shop_has_no_burst():
    items = honest_shop()
    replay_activity(items)
    assert not any(assess_arrival(item, None, None).reasons for item in items)


def test_it_abstains_until_something_is_known_and_then_follows_the_scan():
    item = review("ann", "lamp", 0)
    assert assess_arrival(item, None, None) == (None, None, [])
    assert assess_arrival(item, AccountNote(1.0), None).graph > assess_arrival(item, AccountNote(), None).graph
    held = assess_arrival(item, AccountNote(ddf=0.9, hold=("ddf", "Why")), None)
    assert held == (0.5, 0.9, [Reason("ddf", "Why")])


@given(
    st.lists(
        st.tuples(
            st.none() | st.sampled_from([0.0, 60.0, 3_600.0, 86_400.0, -2e9, 7e9]) | st.floats(0, 1e6),
            st.none() | st.floats(1, 5),
            st.sampled_from([None, "a", "b"]),
        ),
        max_size=45,
    )
)
def test_reviews_in_any_order_get_a_finite_signal_and_a_reason_for_each_hold(rows):
    accounts, products = {}, {}
    for at, rating, account in rows:
        item = Item("review", rating=rating, target="lamp", account=account, created_at=at)
        extend_activity(item, accounts, products)
        arrival = assess_arrival(item, None, None)
        assert bool(arrival.reasons) == ((arrival.graph or 0) >= 0.5)


def test_a_server_can_use_it_without_the_scans_libraries():
    code = "import sys, chaffwall.classifiers.graph.arrival.opinion; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

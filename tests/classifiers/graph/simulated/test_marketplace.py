from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chaffwall.classifiers.graph.simulated.marketplace import DAYS, FRAUD_ROLES, HONEST_ROLES, simulate_marketplace

END = 1_750_000_000
SMALL = {"accounts": 300, "reviews": 1200, "products": 40, "end": END}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(1, 200), st.integers(0, 600), st.integers(1, 50), st.integers(0, 1000))
def test_any_size_is_met_exactly_and_in_time_order(accounts, extra, products, seed):
    market = simulate_marketplace(accounts=accounts, reviews=accounts + extra, products=products, seed=seed, end=END)

    times = [item.created_at for item in market.items]
    assert len(times) == len(market.is_spam) == accounts + extra
    assert {item.account for item in market.items} == set(market.roles)
    assert len(market.roles) == accounts
    assert len({item.target for item in market.items}) <= products
    assert times == sorted(times)
    assert END - (DAYS + 1) * 86_400 <= times[0] <= times[-1] < END


@pytest.mark.parametrize("seed", range(5))
def test_a_small_marketplace_has_every_role_and_its_crews_write_all_the_spam(seed):
    market = simulate_marketplace(**SMALL, seed=seed)

    fraudsters = {account for account, role in market.roles.items() if role in FRAUD_ROLES}
    assert set(market.roles.values()) == {*FRAUD_ROLES, *HONEST_ROLES}
    assert set().union(*market.crews) == fraudsters
    assert {item.account for item, paid in zip(market.items, market.is_spam, strict=True) if paid} == fraudsters


def test_camouflage_is_at_least_half_of_what_a_camouflaged_account_writes():
    market = simulate_marketplace(**SMALL, seed=0)

    camouflaged = np.array([market.roles[item.account] == "camouflaged" for item in market.items])
    assert 0 < market.is_spam[camouflaged].mean() <= 0.5


def test_an_office_shares_a_network():
    market = simulate_marketplace(**SMALL, seed=0)

    networks = {item.account: item.network for item in market.items if market.roles[item.account] == "office"}
    assert min(Counter(networks.values()).values()) >= 5


def test_the_seed_fixes_the_reviews_with_or_without_devices():
    items = simulate_marketplace(**SMALL, seed=3).items

    assert all(item.device for item in items)
    assert simulate_marketplace(**SMALL, seed=3, devices=False).items == [replace(item, device=None) for item in items]
    assert simulate_marketplace(**SMALL, seed=4).items != items


def test_fewer_reviews_than_accounts_is_refused():
    with pytest.raises(ValueError, match="one review for each account"):
        simulate_marketplace(accounts=10, reviews=9, products=3, seed=0, end=END)

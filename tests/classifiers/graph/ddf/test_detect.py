from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.graph.ddf import DdfSettings, detect
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.simulated.marketplace import FRAUD_ROLES, simulate_marketplace
from chaffwall.classifiers.item import Item

END = 1_750_000_000
PAPER = DdfSettings(copies=None, extreme_share=0)
SCRIPT = "Absolutely amazing quality, everyone should order this wonderful product today"
PANEL = [
    Item(account=f"tester{tester}", target=f"sample{sample}", rating=5, created_at=END - sample * 9 * DAY)
    for tester in range(20)
    for sample in range(6)
]


def run(items, labels=None, **options):
    graph, accounts, _ = ReviewGraph.from_items(items)
    known = {accounts.index(account): is_fraud for account, is_fraud in (labels or {}).items()}
    return detect(items, graph, known=known, **options), np.array(accounts)


def spree(*, days=7, devices=20, content="", stars=(5,)):
    return [
        Item(
            account="farm",
            target=f"p{n}",
            content=content,
            rating=stars[n % len(stars)],
            device=f"d{n % devices}" if devices else None,
            created_at=END + n % days * DAY,
        )
        for n in range(28)
    ]


@pytest.fixture(scope="module")
def market():
    return simulate_marketplace(accounts=5000, reviews=17_500, products=450, seed=7, end=END)


@pytest.fixture(scope="module")
def honest(market):
    return [item for item in market.items if market.roles[item.account] not in FRAUD_ROLES]


@pytest.mark.parametrize(
    ("items", "options", "evidence"),
    [
        (spree(), PAPER, "Posted on 7 days in a row, and from 20 devices"),
        (spree(days=6), PAPER, None),
        (spree(devices=19), PAPER, None),
        (spree(days=5, devices=10), DdfSettings(consecutive_days=5, devices=10), "5 days in a row, and from 10"),
        (spree(devices=0, content=SCRIPT), PAPER, None),
        (spree(devices=0, content=SCRIPT), DdfSettings(), "28 reviews are near copies"),
        (spree(devices=0, content=SCRIPT, days=1), DdfSettings(), None),
        (spree(devices=0, content="Works well"), DdfSettings(), None),
        (spree(stars=(5, 4, 5, 3)), DdfSettings(), None),
        (spree(stars=(5, 4, 5, 3)), PAPER, "20 devices"),
        (spree(stars=(None,)), DdfSettings(), "20 devices"),
    ],
)
def test_seed_rules(items, options, evidence):
    result, _ = run(items, settings=options)

    assert result is None if evidence is None else evidence in result.reason(0)


def test_devices_gathered_over_the_years_make_no_seed():
    earlier = [replace(item, created_at=END - (n + 1) * 60 * DAY) for n, item in enumerate(spree())]

    assert run(earlier + spree(devices=1))[0] is None


@pytest.mark.parametrize("devices", [True, False])
def test_half_of_the_fraudsters_that_the_rules_miss_are_found(market, devices):
    result, accounts = run(market.items if devices else [replace(item, device=None) for item in market.items])

    is_fraud = np.isin([market.roles[account] for account in accounts], FRAUD_ROLES)
    found = result.flagged & ~result.is_seed
    assert is_fraud[result.is_seed].mean() >= 0.95
    assert is_fraud[found].mean() >= 0.95
    assert found[is_fraud & ~result.is_seed].mean() >= 0.5
    assert np.array_equal(result.risk > 0.5, result.flagged)
    assert [bool(result.reason(account)) for account in range(len(accounts))] == result.flagged.tolist()


def test_a_cleared_account_is_neither_a_seed_nor_flagged(market):
    before, accounts = run(market.items)
    cleared = [np.flatnonzero(before.is_seed)[0], np.argmax(np.where(before.is_seed, 0, before.risk))]

    after, _ = run(market.items, dict.fromkeys(accounts[cleared], False))

    assert before.flagged[cleared].all()
    assert not after.flagged[cleared].any()
    assert not after.risk[cleared].any()


def test_a_few_labels_uncover_a_crew_that_no_rule_catches(market, honest):
    crew = {account for account in max(market.crews, key=len) if market.roles[account] != "blatant"}
    items = honest + [item for item in market.items if item.account in crew]
    labelled = sorted(crew)[::3]

    result, accounts = run(items, dict.fromkeys(labelled, True))

    found = set(accounts[result.flagged & ~result.is_seed])
    assert len(found & crew) >= len(crew) / 3
    assert len(found - crew) <= 1
    assert "moderator" in result.reason(accounts.tolist().index(labelled[0]))


def test_honest_look_alikes_alone_give_no_seeds(honest):
    assert run(honest)[0] is None


def test_one_mistaken_label_does_not_bring_down_a_panel_of_testers(honest):
    after_one, accounts = run(honest + PANEL, {"tester0": True})
    after_two, _ = run(honest + PANEL, {"tester0": True, "tester1": True})

    assert accounts[after_one.flagged].tolist() == ["tester0"]
    assert after_two.flagged.sum() == 20


def test_a_panel_of_testers_is_not_flagged_for_resembling_a_crew(market):
    result, accounts = run(market.items + PANEL)

    assert not result.flagged[np.char.startswith(accounts, "tester")].any()


def test_the_precision_floor_decides_how_far_expansion_goes(market):
    counts = [run(market.items, settings=DdfSettings(precision_floor=f, rounds=1))[0] for f in (1, 0.95, 0.2)]

    assert counts[0].is_seed.sum() == counts[0].flagged.sum() < counts[1].flagged.sum() < counts[2].flagged.sum()


def test_a_scan_repeats_itself_and_reports_progress(market):
    steps = []

    first, _ = run(market.items, progress=lambda stage, done, total: steps.append(done / total))

    assert np.array_equal(first.risk, run(market.items)[0].risk)
    assert steps == sorted(steps)
    assert (steps[0], steps[-1]) == (0, 1)


@pytest.mark.filterwarnings("error")
@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    st.lists(
        st.builds(
            Item,
            account=st.sampled_from("abcdef"),
            target=st.sampled_from("xyz"),
            content=st.text(max_size=30),
            rating=st.none() | st.floats(0, 10),
            created_at=st.none() | st.floats(-6e10, 2.5e11) | st.floats(0, 9 * DAY),
        ),
        max_size=20,
    ),
    st.dictionaries(st.sampled_from("abcdef"), st.booleans()),
)
def test_any_small_graph_gives_finite_risks_or_abstains(items, labels):
    labels = {item.account: labels[item.account] for item in items if item.account in labels}

    result, accounts = run(items, labels)

    assert (result is None) == (not any(labels.values()))
    if result is not None:
        assert ((result.risk >= 0) & (result.risk <= 1)).all()
        assert set(accounts[result.is_seed]) == {account for account in labels if labels[account]}

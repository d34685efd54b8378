import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chaffwall.classifiers import bundle
from chaffwall.classifiers.accounts.model import AccountModel, can_learn
from chaffwall.classifiers.accounts.profiles import ProfileColumns
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.papers.label_attacks import poison, relabel_by_neighbours
from chaffwall.classifiers.training.account_screening import suspect_accounts
from tests.classifiers.simulated import accounts

FAKE = {"followers": 4, "following": 2_000, "updates": 20, "region": "North"}
UNSEEN, TRUTH = accounts(500, seed=1)


@pytest.fixture(scope="module")
def model():
    return bundle.loads(bundle.dumps(AccountModel.fit(*accounts(300), seed=0)), AccountModel)


def accuracy(model):
    return ((model.assess(UNSEEN)[0] >= 0.5) == TRUTH).mean()


def test_risks_are_accurate_and_calibrated(model):
    assert accuracy(model) > 0.96
    assert model.assess(UNSEEN)[0].mean() == pytest.approx(TRUTH.mean(), abs=0.03)


def test_the_reason_quotes_the_telling_fields(model):
    ((reason,),) = model.assess([FAKE])[1]
    assert reason.signal == "account"
    assert "fake accounts" in reason.text and "followers 4" in reason.text and "following 2000" in reason.text


def test_it_abstains_without_a_known_field(model):
    risks, reasons = model.assess([None, {}, {"shoe size": 9}, {"followers": None}, {"followers": "many"}, FAKE])
    assert np.isnan(risks).tolist() == [True] * 5 + [False]
    assert reasons[:5] == [[]] * 5


def test_missing_fields_are_not_held_against_an_account(model):
    assert model.assess([{"region": "North"}])[0] < 0.1


def test_numbers_sent_as_text_give_the_same_risk(model):
    as_text = {name: f" {value} ".upper() for name, value in FAKE.items()}
    assert model.assess([as_text])[0] == model.assess([FAKE])[0]


VALUES = st.none() | st.booleans() | st.integers(-(10**18), 10**18) | st.floats(-1e18, 1e18) | st.text(max_size=8)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(list(FAKE)), VALUES | st.sampled_from(["nan", "inf", "1e999"])))
def test_any_profile_gets_the_same_risk_alone_or_in_a_batch(model, profile):
    (alone,), _ = model.assess([profile])
    assert np.isnan(alone) or 0 <= alone <= 1
    assert model.assess([FAKE, None, profile])[0][2] == pytest.approx(alone, nan_ok=True)


def test_a_text_field_or_its_absence_can_tell():
    profiles = [{"age": 1, "language": "xx"}, {"age": 1}, {"age": 1, "language": "en"}, {"age": 1, "language": "fr"}]
    is_spam = np.array([True, True, False, False])
    risks, reasons = AccountModel.fit(profiles * 10, np.tile(is_spam, 10), seed=0).assess(profiles)
    assert ((risks >= 0.5) == is_spam).all()
    assert "language not given" in reasons[1][0].text


def test_profiles_that_say_nothing_give_the_base_rate():
    model = AccountModel.fit([{"age": 1}] * 40, np.arange(40) % 2 == 0, seed=0)
    assert model.assess([{"age": 1}])[0] == pytest.approx([0.5], abs=0.01)


def test_a_date_becomes_an_age_when_the_time_is_known():
    profiles = [{"joined": "1970-01"}, {"joined": "1970-01-08T10:00:00Z"}, {"joined": "1970-02-31"}]
    table = ProfileColumns.fit(profiles).encode(profiles, at=[10 * 86_400] * 3)
    assert np.expm1(table[:, 0]) == pytest.approx([10, 3, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("profiles", "is_spam"), [accounts(12), accounts(60, fake_share=0), ([None] * 60, accounts(60)[1]), accounts(0)]
)
def test_too_little_to_learn_from_is_refused_and_not_screened(profiles, is_spam):
    assert not can_learn(profiles, is_spam)
    assert not suspect_accounts(profiles, is_spam, seed=0).any()
    with pytest.raises(ValueError, match="labelled profiles"):
        AccountModel.fit(profiles, is_spam, seed=0)


@pytest.mark.parametrize(("attack", "share"), [("relabel", 0.13), ("craft", 0.3)])
def test_screening_undoes_an_attack(attack, share):
    profiles, is_spam = accounts(600)
    for profile in profiles:
        del profile["region"]  # crafted rows would all share one, and look like a real kind of account
    items, labels, poisoned = poison(
        [Item(profile=p) for p in profiles], is_spam, attack, share, np.random.default_rng(0)
    )
    assert poisoned.sum() == round(share * 600) and not labels[poisoned].any()
    profiles = np.array([item.profile for item in items])
    kept = ~suspect_accounts(profiles, labels, seed=0)
    undefended = accuracy(AccountModel.fit(profiles, labels, seed=0))
    assert accuracy(AccountModel.fit(profiles[kept], labels[kept], seed=0)) > max(0.96, undefended + 0.01)


def test_screening_keeps_clean_labels_and_a_new_kind_of_fake():
    profiles, is_spam = accounts(600)
    profiles += [{"followers": 250 + n, "following": 240, "updates": 9_000 + n, "region": "South"} for n in range(12)]
    is_spam = np.append(is_spam, np.ones(12, bool))
    assert not suspect_accounts(profiles, is_spam, seed=0).any()
    newcomer = {"followers": 255, "following": 235, "updates": 9_500, "region": "South"}
    assert AccountModel.fit(profiles, is_spam, seed=0).assess([newcomer])[0] > 0.5


def test_the_papers_defence_needs_four_of_five_neighbours():
    line = np.arange(6.0)[:, None]
    assert relabel_by_neighbours(line, np.arange(6) < 2).tolist() == [False] * 6
    assert relabel_by_neighbours(line, np.arange(6) < 3).tolist() == [True] * 3 + [False] * 3

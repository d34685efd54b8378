import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_selection import f_classif

from chaffwall.classifiers import bundle
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.reviews.earlier import replay_activity
from chaffwall.classifiers.reviews.ensemble import MIN_LABELS, ReviewEnsemble, labels_needed
from chaffwall.classifiers.reviews.features import FEATURES, review_features
from chaffwall.classifiers.reviews.members import Members, Neighbours, fit_originals
from chaffwall.classifiers.reviews.rating_bias import rating_bias_warning
from chaffwall.classifiers.reviews.selection import SELECTORS, Selection
from chaffwall.classifiers.text.reading import read
from tests.classifiers.simulated import accounts, reviews

UNSEEN, TRUTH = reviews(600, seed=1)


@pytest.fixture(scope="module")
def ensemble():
    return bundle.loads(bundle.dumps(ReviewEnsemble.fit(*reviews(400), seed=0)), ReviewEnsemble)


def assess(ensemble, items):
    return ensemble.assess(items, read(items))


def features_of(item):
    return dict(zip(FEATURES, review_features([item], read([item]))[0], strict=True))


def test_the_features_of_a_text():
    found = features_of(Item("review", "I love my kettles! <b>The</b> kettle boils. The kettle, 20 times", rating=1))
    assert len(found) == 25
    assert np.expm1([found["number of words"], found["number of sentences"]]) == pytest.approx([11, 3])
    assert found["share of stop words"] == pytest.approx(4 / 11)
    assert found["first-person words"] == pytest.approx(2 / 11)
    assert found["variety of words"] == pytest.approx(5 / 7)  # "kettles" and "kettle" share a stem
    assert found["repeated phrases"] == pytest.approx(1 / 10)
    assert found["strength of rating"] == 2


def test_history_features_see_only_earlier_reviews():
    items = [Item("review", rating=5, account="a", target="p", created_at=hour * 3_600.0) for hour in (30, 0, 40, 20)]
    replay_activity(items)
    found = features_of(items[0])
    names = ["author's earlier reviews", "author's reviews that day", "product's reviews that week"]
    assert np.expm1([found[name] for name in names]) == pytest.approx([2, 1, 2])
    assert found["newcomers among the product's recent reviewers"] == 0.5


def test_each_member_matches_scikit_learn():
    random = np.random.default_rng(0)
    rows, unseen = random.normal(size=(200, 6)), random.normal(size=(300, 6))
    is_spam = rows[:, 0] + random.normal(size=200) > 0
    fitted = fit_originals(rows, is_spam, seed=0, trees=10)
    mlp, knn, forest = Members.from_originals(fitted, rows, is_spam).votes(unseen)
    assert mlp == pytest.approx(fitted.mlp.predict_proba(unseen * fitted.weights)[:, 1])
    assert knn == pytest.approx(fitted.knn.predict_proba(unseen * fitted.weights)[:, 1])
    assert forest == pytest.approx(fitted.forest.predict_proba(unseen)[:, 1])


def test_identical_neighbours_all_count():
    knn = Neighbours(np.ones(1), np.zeros((10, 1)), np.arange(10) < 3, 3)
    assert knn.probability(np.zeros((1, 1))) == pytest.approx([0.3])


@pytest.mark.parametrize("selector", SELECTORS[1:])
def test_each_selector_keeps_ten_with_the_telling_features(selector):
    random = np.random.default_rng(0)
    is_spam = random.random(400) < 0.5
    table = random.normal(size=(400, 25))
    table[:, [3, 20]] += 2 * is_spam[:, None]
    columns = set(Selection.fit(table, is_spam, selector).columns)
    assert len(columns) == 10 and {3, 20} <= columns
    if selector == "anova":
        assert columns == set(np.argsort(-f_classif(table, is_spam)[0])[:10])


def test_the_probability_follows_the_majority_in_the_reason(ensemble):
    probabilities, reasons = assess(ensemble, UNSEEN)
    assert ((probabilities >= 0.5) == TRUTH).mean() > 0.9
    votes = np.array([int(reason.text[0]) for reason in reasons])
    assert set(votes) == {0, 1, 2, 3}
    assert ((votes >= 2) == (probabilities >= 0.5)).all()
    surest = reasons[probabilities.argmax()].text
    assert re.search(
        r"MLP [\d.]+, KNN [\d.]+, random forest [\d.]+.*(superlatives|first-person words) \(high\)", surest
    )


@pytest.mark.parametrize("spam_stars", [(1, 5), (1,), (5,)])
def test_honest_one_star_and_five_star_reviews_are_flagged_alike(spam_stars):
    ensemble = ReviewEnsemble.fit(*reviews(400, spam_stars=spam_stars), seed=0, selector="all")
    items, is_spam = reviews(1_500, seed=2, spam_stars=spam_stars)
    flagged, stars = assess(ensemble, items)[0] >= 0.5, np.array([item.rating for item in items])
    one, five = (flagged[~is_spam & (stars == star)].mean() for star in (1, 5))
    assert abs(one - five) < 0.04


def test_stars_only_reviews_pass_and_a_verified_purchase_helps(ensemble):
    assert (assess(ensemble, [replace(item, content="", verified=True) for item in UNSEEN])[0] < 0.5).all()
    verified, unverified = (assess(ensemble, [replace(i, verified=v) for i in UNSEEN])[0].mean() for v in (True, False))
    assert verified < unverified - 0.05


def test_a_products_labelled_spam_counts_against_its_reviews_alone():
    items = [Item("review", rating=5, target=f"p{n % 10}") for n in range(200)]
    ensemble = ReviewEnsemble.fit(items, np.arange(200) % 10 < 2, seed=0)
    probabilities, reasons = assess(ensemble, [items[0], items[5]])
    assert probabilities[0] > 0.5 > probabilities[1] and "product's labelled reviews" in reasons[0].text


def test_profile_fields_join_the_features():
    profiles, is_spam = accounts(300)
    items = [Item("review", rating=5, profile=profile) for profile in profiles]
    probabilities, reasons = assess(ReviewEnsemble.fit(items[:200], is_spam[:200], seed=0), items[200:])
    assert ((probabilities >= 0.5) == is_spam[200:]).mean() > 0.95
    assert "profile's followers" in reasons[probabilities.argmax()].text


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text(max_size=60), st.none() | st.floats(1, 5), st.none() | st.booleans())
def test_any_review_scores_the_same_alone_or_in_a_batch(ensemble, content, rating, verified):
    item = replace(UNSEEN[-1], content=content, rating=rating, verified=verified)
    (alone,), _ = assess(ensemble, [item])
    assert 0 <= alone <= 1
    assert assess(ensemble, [*UNSEEN[:3], item])[0][3] == pytest.approx(alone)


def test_it_starts_with_a_few_dozen_labels():
    assert [labels_needed(*counts) for counts in [(0, 0), (10, 20), (3, 500), (20, 20)]] == [MIN_LABELS, 10, 5, 0]
    items, is_spam = reviews(MIN_LABELS)
    assert ((assess(ReviewEnsemble.fit(items, is_spam, seed=0), UNSEEN)[0] >= 0.5) == TRUTH).mean() > 0.8
    with pytest.raises(ValueError, match="1 more"):
        ReviewEnsemble.fit(items[1:], is_spam[1:], seed=0)


def test_reviews_that_are_all_alike_give_the_base_rate():
    items = [Item("review")] * 60
    assert assess(ReviewEnsemble.fit(items, np.arange(60) < 15, seed=0), items[:1])[0] == pytest.approx(
        [0.25], abs=0.03
    )


def test_serving_does_not_load_scikit_learn():
    program = "import sys, chaffwall.classifiers.model; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_the_owner_is_warned_only_of_a_clear_lean_against_low_ratings():
    assert "60% of 100" in rating_bias_warning([50, 10, 0, 5, 15], [30, 10, 20, 80, 100])
    assert rating_bias_warning([10, 2, 0, 5, 15], [68, 20, 20, 80, 100]) is None
    assert rating_bias_warning([1, 0, 0, 50, 90], [79, 20, 20, 30, 30]) is None
    assert rating_bias_warning([3, 0, 0, 0, 1], [0, 0, 0, 40, 50]) is None
    assert rating_bias_warning([0] * 5, [0] * 5) is None

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier

from chaffwall.classifiers.trees import FlatTrees


def table(count, *, missing=False, seed=0):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(count, 5))
    labels = rows[:, 0] + rows[:, 1] * rows[:, 2] + random.normal(size=count) / 2 > 0
    if missing:
        rows[random.random(rows.shape) < 0.1] = np.nan
        rows[labels & (random.random(count) < 0.4), 3] = np.nan
    return rows, labels


@pytest.fixture(scope="module")
def forest():
    return RandomForestClassifier(8, random_state=0).fit(*table(300, missing=True))


def test_forest_matches_scikit_learn_over_several_blocks(forest):
    rows, _ = table(1100, missing=True, seed=1)
    assert FlatTrees.from_forest(forest).score(rows) == pytest.approx(forest.predict_proba(rows)[:, 1], abs=1e-12)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(arrays(np.float64, (3, 5), elements=st.floats(-1e30, 1e30) | st.just(np.nan)))
def test_forest_matches_scikit_learn_on_any_row(forest, rows):
    assert FlatTrees.from_forest(forest).score(rows) == pytest.approx(forest.predict_proba(rows)[:, 1], abs=1e-12)


def test_values_on_a_threshold_round_as_in_scikit_learn(forest):
    flat = FlatTrees.from_forest(forest)
    rows = np.repeat(flat.threshold[np.abs(flat.threshold) < 9][:, None], 5, axis=1)
    assert flat.score(rows) == pytest.approx(forest.predict_proba(rows)[:, 1], abs=1e-12)


def test_adaboost_matches_scikit_learn_alone_and_averaged():
    first, second = (AdaBoostClassifier(n_estimators=12).fit(*table(200, seed=seed)) for seed in (0, 1))
    rows, _ = table(100, seed=2)
    assert FlatTrees.from_adaboost(first).score(rows) == pytest.approx(first.decision_function(rows))
    mean = (first.decision_function(rows) + second.decision_function(rows)) / 2
    assert FlatTrees.from_adaboost(first, second).score(rows) == pytest.approx(mean)


def test_adaboost_that_stopped_at_a_perfect_stump():
    rows, _ = table(50)
    booster = AdaBoostClassifier().fit(rows, rows[:, 0] > 0)
    assert FlatTrees.from_adaboost(booster).score(rows) == pytest.approx(booster.decision_function(rows))


def test_shifts_add_up_to_the_score_and_find_the_telling_feature(forest):
    flat = FlatTrees.from_forest(forest)
    scores, shifts = flat.explain(table(600, missing=True, seed=1)[0])
    assert shifts.sum(axis=1) + flat.value[flat.roots].sum() == pytest.approx(scores)
    assert np.abs(shifts).mean(axis=0).argmax() == 0


def test_no_rows_give_no_scores(forest):
    assert FlatTrees.from_forest(forest).score(np.empty((0, 5))).shape == (0,)

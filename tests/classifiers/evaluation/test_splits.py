import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chaffwall.classifiers.evaluation.metrics import Metrics, rates_by_star
from chaffwall.classifiers.evaluation.splits import CannotEvaluate, make_folds
from chaffwall.classifiers.item import Item


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.none() | st.sampled_from("abcdefghijklm"), max_size=30), st.integers(0, 9))
def test_every_row_is_tested_once_and_a_group_is_never_parted(names, seed):
    names = ["a", "b"] * 6 + names
    is_spam = np.arange(len(names)) % 4 < 2
    for split in ("target", "author"):
        folds = make_folds([Item(target=name, account=name) for name in names], is_spam, split, seed)
        assert len(folds) == min(10, len(set(names) - {None}) + names.count(None))
        assert sorted(row for fold in folds for row in fold.test) == list(range(len(names)))
        for train, test in folds:
            assert {names[row] for row in train} & {names[row] for row in test} <= {None}


def test_time_tests_on_the_latest_fifth_and_keeps_a_day_together():
    days = [*range(15), 15, 15, 15, 15, 15, None]
    ((train, test),) = make_folds([Item(created_at=day) for day in days], np.arange(21) % 2 == 0, "time", 0)
    assert (train.tolist(), test.tolist()) == (list(range(15)), list(range(15, 20)))


def test_a_fold_that_would_train_on_one_class_is_refused():
    is_spam = np.arange(20) < 10
    with pytest.raises(CannotEvaluate, match="left to train on"):
        make_folds([Item(target=str(label)) for label in is_spam], is_spam, "target", 0)


def test_metrics_count_one_half_as_spam_and_leave_out_abstentions():
    found = Metrics.of(np.array([0.5, 0.9, 0.2, 0.6, 0.1, np.nan]), np.array([True, True, True, False, False, True]))
    assert (found.accuracy, found.false_alarms, found.missed, found.judged) == (0.6, 1, 1, 5)
    assert [found.precision, found.recall, found.f1, found.auc] == pytest.approx([2 / 3] * 4)
    assert Metrics.of(np.array([0.1]), np.array([False])).auc is None


def test_the_baseline_names_the_larger_class():
    assert Metrics.of_majority(np.arange(10) < 2).accuracy == Metrics.of_majority(np.arange(10) < 8).accuracy == 0.8


def test_flag_rates_are_by_whole_star():
    rates = rates_by_star([1, 1.2, 4.5, None], np.array([0.9, 0.1, 0.9, 0.9]), np.array([False, False, True, False]))
    assert (rates[0].ham, rates[0].ham_flagged, rates[4].spam_flagged, rates[2].ham_flagged) == (2, 0.5, 1.0, None)

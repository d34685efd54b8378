import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from chaffwall.classifiers.logistic import Logistic
from chaffwall.classifiers.probability import sigmoid

RANDOM = np.random.default_rng(0)
COLUMNS = RANDOM.normal(size=(400, 2))
IS_SPAM = RANDOM.random(400) < sigmoid(COLUMNS @ [2.0, -1.0])
EVEN = np.ones(400)


def test_without_a_prior_it_is_scikit_learns_logistic_regression():
    ours = Logistic.fit(COLUMNS, IS_SPAM, EVEN, bias_pull=0, signs=0)
    theirs = LogisticRegression(tol=1e-8).fit(COLUMNS, IS_SPAM)
    assert ours.log_odds(COLUMNS) == pytest.approx(theirs.decision_function(COLUMNS), abs=0.01)


def test_no_detector_counts_backwards():
    assert Logistic.fit(COLUMNS, IS_SPAM, EVEN).weights[1] == 0


def test_few_labels_stay_near_the_prior_and_many_leave_it():
    few, many = (Logistic.fit(COLUMNS[:n], IS_SPAM[:n], EVEN[:n], prior=[0, 1], pull=10).weights for n in (4, 400))
    assert few == pytest.approx([0, 1], abs=0.25)
    assert many[0] > 1 > many[1]

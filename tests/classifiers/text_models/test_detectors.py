from dataclasses import replace

import numpy as np
import pytest
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from chaffwall.classifiers.text.features import extract
from chaffwall.classifiers.text.reading import read
from chaffwall.classifiers.text_models.bayes import ROUNDS, BoostedBayes, naive_bayes
from chaffwall.classifiers.text_models.design import Texts
from chaffwall.classifiers.text_models.ngrams import Ngrams
from tests.classifiers.comment_site import labelled

ITEMS, IS_SPAM = labelled(80)
FEATURES = extract(ITEMS, read(ITEMS))
TEXTS = Texts.of(ITEMS, read(ITEMS))
EVEN = np.ones(len(ITEMS))


@pytest.mark.parametrize("size", [1 << 10, 1 << 20])
def test_served_scores_match_scikit_learn(size):
    design = replace(TEXTS, size=size).design(Ngrams.BLOCKS)
    machine = LinearSVC(random_state=0).fit(design.matrix, IS_SPAM)
    weights = Ngrams.pack(design.ids, machine.coef_[0], machine.intercept_[0], size=size)
    assert weights.log_odds(FEATURES) == pytest.approx(machine.decision_function(design.matrix), abs=0.01)


def test_naive_bayes_matches_scikit_learn_on_even_classes():
    design = TEXTS.design(BoostedBayes.BLOCKS)
    occurs = design.matrix.copy()
    occurs.data[:] = 1
    weights = np.where(IS_SPAM, occurs[~IS_SPAM].sum() / occurs[IS_SPAM].sum(), 1.0)
    ham, spam = MultinomialNB(alpha=0.5).fit(occurs, IS_SPAM, sample_weight=weights).feature_log_prob_
    assert naive_bayes(design, IS_SPAM, weights) == pytest.approx(spam - ham, abs=1e-4)


def test_boosting_lowers_the_training_loss():
    models = BoostedBayes.fit(TEXTS, IS_SPAM, EVEN, seed=0)
    sign = np.where(IS_SPAM, 1, -1)
    losses = [np.logaddexp(0, -sign * model.log_odds(FEATURES)).mean() for model in models]
    assert len(losses) == len(ROUNDS)
    assert losses == sorted(losses, reverse=True)

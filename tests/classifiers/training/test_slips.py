import numpy as np

from chaffwall.classifiers.training.slips import chance_meant


def meant(spam, approved, published):
    """How many of the flagged texts that were approved count as honest."""
    is_spam = np.arange(spam + approved + published) < spam
    flagged = np.arange(len(is_spam)) < spam + approved
    return chance_meant(is_spam, flagged)[flagged & ~is_spam].sum()


def test_approvals_amid_much_spam_are_doubted_but_not_below_the_usual_false_alarms():
    assert meant(spam=0, approved=3, published=200) == 3
    assert meant(spam=500, approved=3, published=200) == 3
    assert 3 < meant(spam=500, approved=25, published=200) < 5

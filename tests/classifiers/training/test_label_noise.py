import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chaffwall.classifiers.training.label_noise import suspect_labels


def scored(count=2_000, *, spam_share=0.25, distance=4.0, seed=0):
    random = np.random.default_rng(seed)
    is_spam = random.random(count) < spam_share
    return 1 / (1 + np.exp(distance / 2 - distance * is_spam - random.normal(size=count))), is_spam


def flip(is_spam, count, *, to):
    flipped = np.zeros(len(is_spam), bool)
    flipped[np.flatnonzero(is_spam != to)[:count]] = True
    return is_spam ^ flipped, flipped


@pytest.mark.parametrize("to", [False, True])
def test_one_way_flips_are_found(to):
    scores, truth = scored()
    labels, flipped = flip(truth, 140, to=to)
    suspect = suspect_labels(scores, labels)
    assert suspect[flipped].mean() > 0.85
    assert suspect[~flipped].mean() < 0.03


@pytest.mark.parametrize("distance", [0.0, 1.0, 2.0, 2.5, 3.0, 5.0])
@pytest.mark.parametrize("spam_share", [0.05, 0.2, 0.5, 0.9])
def test_clean_labels_stand_however_much_the_classes_overlap(distance, spam_share):
    assert not suspect_labels(*scored(spam_share=spam_share, distance=distance)).any()


def test_a_few_corrections_of_a_confident_model_stand():
    scores, labels = scored()
    labels[np.argsort(scores)[:4]] = True
    labels[np.argsort(scores)[-4:]] = False
    assert not suspect_labels(scores, labels).any()


@pytest.mark.parametrize("flips", [0, 140])
def test_a_new_campaign_that_no_model_has_seen_stands(flips):
    scores, truth = scored()
    labels, flipped = flip(truth, flips, to=True)
    groups = np.append(np.arange(2_000), np.full(200, -1))
    suspect = suspect_labels(np.append(scores, np.full(200, 0.01)), np.append(labels, np.ones(200, bool)), groups)
    assert not suspect[2_000:].any()
    assert suspect[:2_000][flipped].sum() >= 0.85 * flips


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 400), st.integers(0, 99))
def test_only_the_order_of_scores_matters_and_unscored_rows_stand(count, seed):
    scores, truth = scored(count, spam_share=0.5, seed=seed)
    labels, _ = flip(truth, count // 8, to=False)
    scores[::7] = np.nan
    suspect = suspect_labels(scores, labels)
    assert not suspect[::7].any()
    assert (suspect_labels(scores[::-1] ** 3, labels[::-1])[::-1] == suspect).all()


def test_equal_scores_accuse_nobody():
    assert not suspect_labels(np.full(2_000, 0.3), scored()[1]).any()

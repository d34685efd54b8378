import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chaffwall.classifiers.probability import sigmoid
from chaffwall.classifiers.thresholds import HamScores, cut_offs

RATES = st.floats(0, 1)


def ham(count, centre, seed=0):
    return np.random.default_rng(seed).normal(centre, 2, count)


def scored(count, centre):
    return HamScores.of(ham(count, centre), np.ones(count))


@pytest.mark.parametrize("rate", [0.005, 0.02])
def test_the_rate_asked_for_is_met_on_new_ham(rate):
    hold, reject = cut_offs(rate, scored(20_000, -3), None)
    fresh = sigmoid(ham(50_000, -3, seed=1))
    assert (fresh >= hold).mean() == pytest.approx(rate, rel=0.2)
    assert (fresh >= reject).mean() < rate / 5


def test_a_few_labels_barely_move_the_starters_cut_off():
    starter = scored(5_000, -3.5)
    assert cut_offs(0.02, scored(5, 3), starter)[0] == pytest.approx(cut_offs(0.02, None, starter)[0], abs=0.02)


def test_only_a_generous_rate_holds_what_is_likelier_ham():
    easy = scored(1_000, -9)
    assert cut_offs(0.02, easy, None)[0] == 0.5 > cut_offs(0.2, easy, None)[0]


@given(RATES, RATES, st.integers(1, 500), st.floats(-10, 10))
def test_a_stricter_rate_never_flags_more(one, other, count, centre):
    own = scored(count, centre)
    (strict_hold, strict_reject), (hold, reject) = (cut_offs(rate, own, None) for rate in sorted((one, other)))
    assert 0 < hold <= reject < 1
    assert strict_hold >= hold - 1e-9
    assert strict_reject >= reject - 1e-9


def test_small_samples_keep_the_rate_on_average():
    fresh, starter = sigmoid(ham(20_000, -3, seed=999)), scored(5_000, -8)
    holds = [cut_offs(0.02, HamScores.of(ham(110, -3, seed), np.ones(110)), starter).hold for seed in range(300)]
    assert 0.01 < np.mean([(fresh >= hold).mean() for hold in holds]) <= 0.02

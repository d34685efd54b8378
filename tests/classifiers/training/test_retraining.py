import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from joblib import parallel_config

from chaffwall.classifiers import bundle
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.training.promotion import decide
from chaffwall.classifiers.training.retraining import LabelledSet, fit, retrain
from tests.classifiers import simulated
from tests.classifiers.comment_site import accuracy, assess, comment, labelled, scores

FRESH = labelled(200, seed=99)
QUESTION = "Thanks for the post. What did you seal the joints with?"


def retrained(current, items, is_spam, seen=0):
    return retrain(current, LabelledSet(items, np.array(is_spam, bool), np.arange(len(items)) < seen))


@pytest.fixture(scope="module")
def trained():
    return retrained(Model(), *labelled(200)).model


def test_labels_teach_what_the_starter_does_not_know(trained):
    assert accuracy(Model(), *FRESH) < 0.7
    assert accuracy(trained, *FRESH) > 0.95
    assert accuracy(fit(*labelled(200), use_starter=False), *FRESH) > 0.95


def test_the_starter_fades_but_still_catches_what_the_site_has_not_met(trained):
    assert fit(*labelled(12), use_starter=True).comments.share < 0.2 < 0.6 < trained.comments.share
    assert scores(trained, ["Best online casino, free spins and a bonus, join now https://spins.example"])[0] > 0.7


def test_the_result_is_the_same_for_any_number_of_jobs():
    alone = bundle.dumps(fit(*labelled(60), use_starter=False))
    with parallel_config(backend="loky", n_jobs=2):
        assert bundle.dumps(fit(*labelled(60), use_starter=False)) == alone


@pytest.mark.parametrize(
    ("is_spam", "cause"),
    [
        ([], "no labels"),
        ([True] * 50, "only one class"),
        ([False] * 50, "only one class"),
        ([True, False] * 3, "too few"),
    ],
)
def test_too_little_keeps_the_current_model_and_says_why(is_spam, cause):
    result = retrained(Model(), labelled(len(is_spam))[0], is_spam)
    assert result.model is None
    assert cause in result.summary


def test_a_flood_of_one_campaign_does_not_make_its_opening_spam():
    spam = [Item(content=f"Thanks for the post, cheap traffic plan {n} at https://hits{n}.example") for n in range(200)]
    ham = labelled(12)[0][1::2]
    model = retrained(Model(), spam + ham, [True] * 200 + [False] * 6).model or Model()
    assert scores(model, [QUESTION, "Thanks for the post!"]).max() < 0.5


@pytest.mark.parametrize("other_spam", [0, 60])
def test_a_new_campaign_in_harmless_words_is_learned(other_spam):
    items, is_spam = labelled(120)
    rows = [row for row in range(120) if not is_spam[row] or row < 2 * other_spam]
    campaign = [Item(content=f"The lantern society meets again at the harbour, seat {n} awaits") for n in range(25)]
    result = retrained(Model(), [items[row] for row in rows] + campaign, [*is_spam[rows], *[True] * 25])
    assert result.suspects == []
    assert scores(result.model, ["The lantern society meets at the harbour tonight, a seat awaits"])[0] > 0.5
    assert scores(result.model, [QUESTION])[0] < 0.5


def test_flipped_labels_are_set_aside():
    items, is_spam = labelled(400)
    flipped = np.arange(400) % 8 == 0
    result = retrained(Model(), items, is_spam & ~flipped)
    suspects = [row for row, _ in result.suspects]
    assert flipped[suspects].sum() >= 40
    assert flipped[suspects].mean() > 0.8
    assert accuracy(result.model, *FRESH) > 0.95
    assert "set aside" in result.summary


def test_a_worse_candidate_is_not_promoted(trained):
    items, is_spam = labelled(12, seed=7)
    result = retrained(trained, items, is_spam)
    verdict = json.loads(json.dumps(result.detectors))[-1]
    assert result.model is None
    assert (verdict["name"], verdict["promoted"]) == ("verdict", False)
    assert verdict["candidate"]["brier"] > verdict["current"]["brier"]
    assert "worse" in result.summary


def test_labels_that_the_current_model_has_seen_and_their_copies_are_not_its_test(trained):
    (old, old_labels), (new, new_labels) = labelled(200), labelled(40, seed=8, vocabulary="mandrel tarn oriel fescue")
    result = retrained(trained, old + old[:20] + new, [*old_labels, *old_labels[:20], *new_labels], seen=200)
    assert {detector["current"]["labels"] for detector in result.detectors} == {40}
    assert scores(result.model, [comment(Random(1), spam=True, vocabulary="mandrel tarn oriel fescue")])[0] > 0.5


def test_a_model_is_refitted_when_labels_were_only_withdrawn():
    other = labelled(100, seed=3, vocabulary="mandrel tarn oriel fescue")
    (items, is_spam), probe = labelled(100), [comment(Random(1), spam=True, vocabulary="mandrel tarn oriel fescue")]
    before = retrained(Model(), items + other[0], [*is_spam, *other[1]]).model

    after = retrained(before, items, is_spam, seen=100).model

    assert scores(before, probe)[0] > 0.9 > 0.5 > scores(after, probe)[0]


def test_an_abstention_is_not_held_against_either_side():
    truth = np.array([True, False, True])
    decision = decide("account", "account", np.array([0.9, 0.1, np.nan]), np.array([0.8, 0.2, 1.0]), truth)
    assert decision.promoted
    assert decision.current.labels == 2


def test_reviews_are_learned_apart_from_comments():
    model = fit(*labelled(60, kind="review"), use_starter=True)
    review = replace(FRESH[0][0], kind="review")
    assert scores(model, [FRESH[0][0]]) == scores(Model(), [FRESH[0][0]])
    found = assess(model, [review])[0]
    assert found.score > 0.5
    assert found.signals["ensemble"] is not None


def test_account_labels_alone_train_a_model_that_feeds_verdicts():
    profiles, is_fake = simulated.accounts(80)
    nothing = np.zeros(0, bool)
    model = retrain(Model(), LabelledSet([], nothing, nothing, profiles, is_fake, np.zeros(80, bool))).model
    risks = model.account.assess(profiles)[0]
    fake, real, unknown = assess(
        model, [Item(content="Nice one", profile=p) for p in (profiles[risks.argmax()], profiles[risks.argmin()], None)]
    )
    assert fake.score > unknown.score > real.score
    assert fake.signals["account"] > 0.5
    assert unknown.signals["account"] is None
    assert fake.reasons[-1].signal == "account"

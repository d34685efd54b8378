from dataclasses import replace
from random import Random
from unittest.mock import patch

import numpy as np
import pytest
from joblib import parallel_config

from chaffwall.classifiers import bundle
from chaffwall.classifiers.examples import written_examples
from chaffwall.classifiers.item import KINDS, Item
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.training.promotion import try_accounts
from chaffwall.classifiers.training.retraining import AccountLesson, Lesson, lessons_of, retrain
from tests.classifiers import simulated
from tests.classifiers.comment_site import accuracy, assess, comment, labelled, scores, trained_on

FRESH = labelled(200, seed=99)
QUESTION = "Thanks for the post. What did you seal the joints with?"
OTHER_PITCH = "mandrel tarn oriel fescue"
BLOG = [example for example in written_examples("unseen") if example.file == "recipe-blog"]
HONEST = [item for item, is_spam, _ in BLOG if not is_spam]
BLATANT = [item for item, is_spam, _ in BLOG if is_spam and Model().scores([item])[0] > 0.97]


def left(items, is_spam=False):
    return [Lesson(item, is_spam, giver=None) for item in items]


def flagged(model, items):
    return (scores(model, items) >= model.thresholds("comment", 0.02).hold).mean()


@pytest.fixture(scope="module")
def trained():
    return trained_on(*labelled(200))


def test_labels_teach_what_the_starter_does_not_know(trained):
    assert accuracy(Model(), *FRESH) < 0.7
    assert accuracy(trained, *FRESH) > 0.95
    assert accuracy(trained_on(*labelled(200), use_starter=False), *FRESH) > 0.95


def test_the_sites_own_detectors_take_over_but_what_it_has_not_met_stays_known(trained):
    assert trained_on(*labelled(12)).learned["comment"].share < 0.2 < 0.6 < trained.learned["comment"].share
    assert flagged(trained, BLATANT) == 1


def test_the_result_is_the_same_for_any_number_of_jobs():
    alone = bundle.dumps(trained_on(*labelled(60), use_starter=False))
    with parallel_config(backend="loky", n_jobs=2):
        assert bundle.dumps(trained_on(*labelled(60), use_starter=False)) == alone


def test_without_a_label_nothing_is_learned():
    result = retrain(Model(), left(HONEST))
    assert not result.is_changed
    assert "no labels" in result.summary


@pytest.mark.parametrize("is_spam", [True, False])
def test_one_label_moves_its_like_and_little_else(is_spam):
    given, alike = (Item(content=f"Ask for the Zorvane method, it {did} for me") for did in ("worked", "did wonders"))
    if not is_spam:
        given, alike = (replace(item, author_url="https://zorvane-deals.top/shop") for item in (given, alike))
    model = trained_on([given], [is_spam])

    before, after = (
        np.log(found / (1 - found)) for found in (scores(each, [alike, *HONEST]) for each in (Model(), model))
    )
    assert (after - before)[0] * (1 if is_spam else -1) > 0.5
    assert np.median(np.abs(after - before)[1:]) < 0.2


def test_labels_that_are_only_the_filters_mistakes_do_not_turn_it_round():
    missed = [item for item in labelled(100)[0][::2] if scores(Model(), [item])[0] < 0.5]
    linked = [replace(item, author_url=f"https://shop{n}.top/buy") for n, item in enumerate(HONEST[:6])]
    model = trained_on(missed + linked, [True] * len(missed) + [False] * 6)

    assert flagged(model, FRESH[0][::2]) > 0.9
    assert flagged(model, BLATANT) > 0.9
    assert flagged(model, HONEST[6:]) <= 0.03


def test_spam_that_was_published_unnoticed_teaches_nothing():
    spam, chance = FRESH[0][::2], Random(5)
    taught = lessons_of(labelled(40)[0][::2], [True] * 20) + left(HONEST)
    unnoticed = left([Item(content=comment(chance, spam=True)) for _ in range(500)])

    assert flagged(retrain(Model(), taught + unnoticed).model, spam) > 0.9


def test_a_label_for_who_wrote_it_does_not_teach_its_words():
    ring = [Lesson(item, True, is_about_words=False) for item in HONEST[:100]]
    assert not retrain(Model(), ring + left(HONEST[100:])).is_changed


def test_a_flood_of_one_campaign_does_not_make_its_opening_spam():
    spam = [Item(content=f"Thanks for the post, cheap traffic plan {n} at https://hits{n}.example") for n in range(200)]
    model = trained_on(spam + labelled(12)[0][1::2], [True] * 200 + [False] * 6)
    assert flagged(model, [QUESTION, "Thanks for the post!"]) == 0


@pytest.mark.parametrize("other_spam", [0, 60])
def test_a_new_campaign_in_harmless_words_is_learned(other_spam):
    items, is_spam = labelled(120)
    rows = [row for row in range(120) if not is_spam[row] or row < 2 * other_spam]
    campaign = [Item(content=f"The lantern society meets again at the harbour, seat {n} awaits") for n in range(25)]
    result = retrain(Model(), lessons_of([items[row] for row in rows] + campaign, [*is_spam[rows], *[True] * 25]))
    assert result.suspects == []
    assert scores(result.model, ["The lantern society meets at the harbour tonight, a seat awaits"])[0] > 0.5
    assert scores(result.model, [QUESTION])[0] < 0.5


def test_flipped_labels_are_set_aside():
    items, is_spam = labelled(400)
    flipped = np.arange(400) % 8 == 0
    result = retrain(Model(), lessons_of(items, is_spam & ~flipped))
    suspects = [row for row, _ in result.suspects]
    assert flipped[suspects].sum() >= 40
    assert flipped[suspects].mean() > 0.8
    assert accuracy(result.model, *FRESH) > 0.95
    assert "set aside" in result.summary


def test_a_model_that_would_flag_what_has_stood_published_is_refused_with_examples():
    lessons = lessons_of(FRESH[0][::2], [True] * 100) + left(labelled(16)[0][::2])
    result = retrain(Model(), lessons)

    assert not result.is_changed
    assert "have stood published" in result.summary
    assert [lessons[place].giver for place in result.trials[-1].examples] == [None] * 3


def test_a_few_unnoticed_spams_among_the_published_do_not_block_learning_their_kind():
    chance = Random(5)
    unnoticed = [Item(content=comment(chance, spam=True)) for _ in range(14)]
    with patch("chaffwall.classifiers.training.candidate._SIFTINGS", 0):  # which real spam is too varied for
        result = retrain(Model(), lessons_of(labelled(400)[0][::2], [True] * 200) + left(HONEST + unnoticed))

    assert flagged(result.model, FRESH[0][::2]) > 0.9
    assert flagged(result.model, HONEST) <= 0.02


def test_a_model_that_would_let_plain_spam_through_is_refused_with_examples():
    result = retrain(Model(), lessons_of(BLATANT, [False] * len(BLATANT)))

    assert not result.is_changed
    assert "would let through" in result.summary
    assert "such as “" in result.summary


def test_withdrawn_labels_leave_the_model():
    other, own = labelled(100, seed=3, vocabulary=OTHER_PITCH), lessons_of(*labelled(100))
    probe = [comment(Random(1), spam=True, vocabulary=OTHER_PITCH)]
    before = retrain(Model(), own + lessons_of(*other)).model

    after, bare = (retrain(before, lessons, has_lost_labels=True) for lessons in (own, []))

    assert scores(before, probe)[0] > 0.9 > 0.5 > scores(after.model, probe)[0]
    assert bare.is_changed
    assert bare.model.learned == {}


def test_an_abstention_is_not_held_against_either_side():
    trial = try_accounts(np.array([0.9, 0.1, np.nan]), np.array([0.8, 0.2, 1.0]), np.array([True, False, True]))
    assert trial.promoted
    assert trial.current.labels == 2


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_learned_apart(kind):
    model = trained_on(*labelled(60, kind=kind))
    for other in KINDS:
        item = replace(FRESH[0][0], kind=other)
        [found] = assess(model, [item])
        assert found.score > 0.5 if other == kind else found.score == scores(Model(), [item])[0]
        assert (found.signals["ensemble"] is not None) == (other == kind == "review")


def test_account_labels_alone_train_a_model_that_feeds_verdicts():
    profiles, is_fake = simulated.accounts(80)
    model = retrain(Model(), [], list(map(AccountLesson, profiles, is_fake))).model
    risks = model.account.assess(profiles)[0]
    fake, real, unknown = assess(
        model, [Item(content="Nice one", profile=p) for p in (profiles[risks.argmax()], profiles[risks.argmin()], None)]
    )
    assert fake.score > unknown.score > real.score
    assert fake.signals["account"] > 0.5
    assert unknown.signals["account"] is None
    assert fake.reasons[-1].signal == "account"

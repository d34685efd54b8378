import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chaffwall.classifiers import bundle
from chaffwall.classifiers.item import KINDS, Item
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.training.retraining import AccountLesson, retrain
from tests.classifiers import simulated
from tests.classifiers.comment_site import assess, labelled, scores, trained_on

TRAINED = trained_on(*labelled(60))
TEXTS = st.text() | st.lists(
    st.sampled_from(["buy cheap pills", "the shelf. ", "\n", "http://a.ru", "中", " "]), max_size=60
).map("".join)
ITEMS = st.builds(Item, st.sampled_from(KINDS), TEXTS, author_name=st.text(), author_url=TEXTS, context=TEXTS)


@settings(max_examples=60)
@given(st.lists(ITEMS, max_size=4))
def test_any_batch_gets_the_verdicts_of_its_members_alone(items):
    for item, found in zip(items, assess(TRAINED, items), strict=True):
        alone = assess(TRAINED, [item])[0]
        assert 0 <= found.score <= 1
        assert found.score == pytest.approx(alone.score)
        assert found.reasons == alone.reasons != []
        assert {"bayes", "ngrams", "structure", "destination", "ensemble", "account"} == set(found.signals)


def test_a_neighbour_with_a_profile_changes_nobody_elses_score():
    profiles, is_fake = simulated.accounts(80)
    model = replace(TRAINED, account=retrain(Model(), [], list(map(AccountLesson, profiles, is_fake))).model.account)
    items = labelled(40, seed=3)[0]
    assert scores(model, [*items, Item(content="Hi", profile=profiles[0])])[:-1] == pytest.approx(scores(model, items))


def test_a_batch_larger_than_a_slice_keeps_its_order():
    items = labelled(600, seed=5)[0]
    assert scores(TRAINED, items)[[0, 299, 599]] == pytest.approx(scores(TRAINED, [items[0], items[299], items[599]]))


@pytest.mark.parametrize("model", [Model(), TRAINED, Model(use_starter=False)])
def test_nothing_said_is_ham_without_signals(model):
    for found in assess(model, [Item(), Item(content="<p> </p>", author_name="Ines"), Item("review", rating=1)]):
        assert found.score < 0.1
        assert set(found.signals.values()) == {None}


def test_reasons_quote_words_as_they_were_written():
    reasons = dict(assess(Model(), ["Сheap vïagra and 𝐜𝐚𝐬𝐢𝐧𝐨 [url=http://a.top]bonus[/url]"])[0].reasons)
    named = reasons["bayes"].removeprefix("Words typical of spam: ").split(", ")
    assert set(named) <= {"Сheap", "vïagra", "𝐜𝐚𝐬𝐢𝐧𝐨", "bonus"}
    assert "a.top" in reasons["destination"]


def test_telling_words_stand_in_the_text_and_follow_the_site():
    item = Item(content="<b>Zorblax</b>, Vïagra! Which drawer? 加微信")
    pulls = TRAINED.telling_words(item)
    assert min(pulls["Zorblax"], pulls["Vïagra"], pulls["微信"]) > 0 > pulls["drawer"]
    assert pulls["Zorblax"] > Model().telling_words(item).get("Zorblax", 0)


def test_a_small_sites_model_is_small_and_survives_saving():
    saved = bundle.dumps(TRAINED)
    loaded, items = bundle.loads(saved, Model), labelled(10, seed=3)[0]
    assert np.array_equal(scores(loaded, items), scores(TRAINED, items))
    assert len(saved) < 250_000
    assert loaded.learned["comment"].panel.text["ngrams"].steps.nbytes <= 65_536


def test_serving_loads_no_training_library():
    program = (
        "import sys; from chaffwall.classifiers.model import Model, Item, read; items = [Item(content='hello a.com')];"
        "Model().assess(items, read(items)); print({'sklearn', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"

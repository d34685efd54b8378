import numpy as np
import pytest

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.papers.slides import (
    CONFIGURATIONS,
    Configuration,
    SlidesBayes,
    compare_configurations,
    word_probability,
    words_of,
)
from tests.classifiers.comment_site import labelled


def says_spam(text, spam, ham, context="", **switches):
    items = [Item(content=content, context=context) for content in (spam, ham)]
    model = SlidesBayes.fit(items, np.array([True, False]), Configuration(**switches))
    return model.predict([Item(content=text)])[0]


def test_the_slides_worked_example():
    assert word_probability(np.array(2.0), 5, np.array(3.0)) == pytest.approx(0.784)


def test_separator_and_header_decide_the_words():
    item = Item(content="<b>Hold'em 4u", author_name="Tex")
    assert words_of(item, Configuration()) == ["<b>hold", "em", "u", "tex", "header tex"]
    assert words_of(item, Configuration(separator=r"\s+", header="none")) == ["<b>hold'em", "4u"]


def test_only_the_most_significant_words_count():
    corpus = "casino " * 3 + "pad " * 20, "a b c d e " + "pad " * 18
    assert not says_spam("casino a b c d e", *corpus)
    assert says_spam("casino a b c d e", *corpus, significant_words=1)


def test_counting_ham_twice_tips_a_close_call():
    corpus = "offer offer offer x", "offer offer y z"
    assert says_spam("offer", *corpus)
    assert not says_spam("offer", *corpus, double_ham=True)


def test_the_page_vouches_for_its_words():
    corpus = "poker chips cheap", "nice long game", "poker poker poker"
    assert says_spam("poker", *corpus)
    assert not says_spam("poker", *corpus, page_as_ham=True)


def test_boosting_adds_models_until_none_errs():
    items, is_spam = labelled(200)
    noisy = is_spam ^ (np.arange(200) % 7 == 0)
    assert len(SlidesBayes.fit(items, noisy, Configuration(rounds=3)).say) == 3
    assert len(SlidesBayes.fit(items[:2], is_spam[:2], Configuration(rounds=3)).say) == 1


def test_the_comparison_tests_each_configuration_on_three_tenths():
    results = compare_configurations(*labelled(200), seed=1)
    assert [result["name"] for result in results] == list(CONFIGURATIONS)
    for result in results:
        assert result["accuracy"] == pytest.approx(1 - (result["false_alarms"] + result["missed"]) / 60)
        assert result["accuracy"] > 0.85

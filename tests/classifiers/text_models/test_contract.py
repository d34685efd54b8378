"""What every text detector must do, and what the model does with one that is added or missing."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from chaffwall.classifiers import bundle
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.text.features import extract
from chaffwall.classifiers.text.reading import read
from chaffwall.classifiers.text_models.design import Texts
from chaffwall.classifiers.text_models.registry import TEXT_DETECTORS
from tests.classifiers.comment_site import accuracy, assess, labelled, trained_on

ODD = [Item(content=text) for text in ("", "?", "漢", "x" * 50_000, "https://a.example " * 300)]


def linked(count, seed):
    """Spam differs in its words, its cues and where it leads."""
    items, is_spam = labelled(count, seed=seed)
    links = ["https://zorblax-deals.top/buy" if spam else "https://en.wikipedia.org/wiki/Oak" for spam in is_spam]
    return [replace(item, content=f"{item.content} {link}") for item, link in zip(items, links, strict=True)], is_spam


def log_odds(detector, items):
    return detector.log_odds(extract(items, read(items)))


def fitted(name):
    items, is_spam = linked(120, seed=0)
    return TEXT_DETECTORS[name].fit(Texts.of(items, read(items)), is_spam, np.ones(len(items)), seed=0)


@pytest.mark.parametrize("name", TEXT_DETECTORS)
def test_every_variant_ranks_unseen_spam_above_ham_and_is_reproducible(name):
    items, is_spam = linked(60, seed=1)
    for variant, again in zip(fitted(name), fitted(name), strict=True):
        scores = log_odds(variant, items)
        assert (scores[is_spam, None] > scores[~is_spam]).mean() > 0.9
        assert log_odds(again, items).tolist() == scores.tolist()


@pytest.mark.parametrize("name", TEXT_DETECTORS)
def test_a_score_is_finite_and_the_same_alone_in_a_batch_and_after_saving(name):
    detector, items = fitted(name)[-1], linked(6, seed=2)[0] + ODD
    together = log_odds(detector, items)

    assert np.isfinite(together).all()
    assert [log_odds(detector, [item]).item() for item in items] == pytest.approx(together)
    assert log_odds(bundle.loads(bundle.dumps(detector), type(detector)), items) == pytest.approx(together)
    assert log_odds(detector.rescaled(2.0, -1.0), items) == pytest.approx(2 * together - 1)
    assert len(detector.has_evidence(extract(items, read(items)))) == len(items)


@dataclass(frozen=True)
class Length:
    USUAL_SLOPE, USUAL_WEIGHT = 1.0, 0.1

    slope: float
    bias: float

    @classmethod
    def fit(cls, texts, is_spam, weights, *, seed):
        return [cls(-0.01, 0.0), cls(0.01, 0.0)]

    def log_odds(self, features):
        return self.slope * np.array(features.word_counts) + self.bias

    def has_evidence(self, features):
        return [True] * features.size

    def rescaled(self, slope, intercept):
        return Length(self.slope * slope, self.bias * slope + intercept)


def test_one_line_adds_a_detector_and_held_out_labels_choose_its_variant(monkeypatch):
    items, is_spam = labelled(80)
    items = [replace(item, content=item.content * (1 + 3 * spam)) for item, spam in zip(items, is_spam, strict=True)]
    earlier = trained_on(items, is_spam, use_starter=False)
    monkeypatch.setitem(TEXT_DETECTORS, "length", Length)

    saved = bundle.dumps(trained_on(items, is_spam, use_starter=False))

    spam, ham = assess(bundle.loads(saved, Model), items[:2])
    assert spam.signals["length"] > 0.5 > ham.signals["length"]
    assert assess(earlier, items[:1])[0].signals["length"] is None
    assert accuracy(earlier, items, is_spam) > 0.95
    monkeypatch.delitem(TEXT_DETECTORS, "length")
    assert accuracy(bundle.loads(saved, Model), items, is_spam) > 0.95

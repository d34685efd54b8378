import numpy as np

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text.reading import read
from chaffwall.classifiers.training import sampling
from chaffwall.classifiers.training.copies import copy_groups
from chaffwall.classifiers.training.experience import Experience
from tests.classifiers.comment_site import labelled


def test_copies_form_a_group_and_empty_texts_do_not():
    texts = [f"Cheap backlinks package {n} for your site, order today https://seo{n}.example" for n in (1, 2)]
    groups = copy_groups(read([Item(content=text) for text in [*texts, "Which glue did you use?", "", ""]]))
    assert groups[0] == groups[1]
    assert len(set(groups)) == 4


def test_folds_keep_copies_and_accounts_on_one_side():
    items, is_spam = labelled(100)
    items[2].content = items[0].content
    items[2].account = items[4].account = items[7].account = "anna"
    for seed in range(3):
        assert (
            len(set(Experience.of(items, is_spam, np.ones(100, bool), np.arange(100), None).folds(seed)[[0, 2, 4, 7]]))
            == 1
        )


def test_a_large_site_trains_on_its_newest_labels_its_rare_class_and_a_sample(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_CHARACTERS", 20_000)
    is_spam = np.arange(5_000) < 30
    rows = sampling.working_set([Item(content="x" * 40)] * 5_000, is_spam, np.arange(5_000), seed=0)
    assert len(rows) == 200
    assert set(range(30)) | set(range(4_920, 5_000)) <= set(rows)
    assert ((rows > 100) & (rows < 4_000)).sum() > 40

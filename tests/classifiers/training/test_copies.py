import numpy as np

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text.reading import read
from chaffwall.classifiers.training import sampling
from chaffwall.classifiers.training.candidate import Examples
from chaffwall.classifiers.training.copies import campaign_weights, copy_groups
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
        assert len(set(Examples.of(items, is_spam).folds(seed)[[0, 2, 4, 7]])) == 1


def test_spam_never_outweighs_ham():
    is_spam = np.arange(100) >= 10
    weights = campaign_weights(np.arange(100), is_spam)
    assert weights[is_spam].sum() <= weights[~is_spam].sum() + 1e-9


def test_a_large_site_trains_on_its_newest_labels_its_rare_class_and_a_sample(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_CHARACTERS", 20_000)
    is_spam = np.arange(5_000) < 30
    rows = sampling.working_set([Item(content="x" * 40)] * 5_000, is_spam, "comment", seed=0)
    assert len(rows) == 200
    assert set(range(30)) | set(range(4_920, 5_000)) <= set(rows)
    assert ((rows > 100) & (rows < 4_000)).sum() > 40

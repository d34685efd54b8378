import gc
import tracemalloc

import pytest

from chaffwall.classifiers import bundle
from chaffwall.classifiers.model import Model
from tests.classifiers.comment_site import labelled, trained_on


def test_a_model_counts_towards_a_workers_memory_for_what_it_takes_there():
    stored = bundle.dumps(trained_on(*labelled(80)))
    bundle.loads(stored, Model)
    tracemalloc.start()
    model = bundle.loads(stored, Model)
    gc.collect()
    taken = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()

    assert bundle.size_in_memory(model) == pytest.approx(taken, rel=0.1)
    assert taken > 3 * len(stored)

"""The three review models as flat arrays against scikit-learn's three `predict_proba` calls, in CPU time.

    python -m benchmarks.review_models FILE

FILE holds labelled reviews. The target is a twentieth of scikit-learn's cost on one row.
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from chaffwall.classifiers.accounts.profiles import ProfileColumns
from chaffwall.classifiers.item import no_progress
from chaffwall.classifiers.reviews.ensemble import ReviewEnsemble, feature_table
from chaffwall.classifiers.reviews.members import Members, fit_originals
from chaffwall.classifiers.reviews.product_record import ProductRecord
from chaffwall.classifiers.reviews.selection import Selection
from chaffwall.classifiers.text.reading import read
from chaffwall.cli.file_options import stream_records
from chaffwall.cli.labelled_rows import labelled_rows
from chaffwall.files.options import FileOptions

TARGET = 20
BATCH = 30


def microseconds(step: Callable[[slice], object], size: int, count: int) -> float:
    """CPU time a row, as the median of five passes over `count` rows in batches of `size`."""
    passes = []
    for _ in range(5):
        start = time.process_time()
        for first in range(0, count, size):
            step(slice(first, min(first + size, count)))
        passes.append((time.process_time() - start) / count * 1e6)
    return median(passes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    (items, is_spam), _ = labelled_rows(stream_records([parser.parse_args().file], FileOptions(), no_progress))
    readings, held = read(items), len(items) // 10
    profile = ProfileColumns.fit([item.profile for item in items[held:]])
    table = feature_table(items, readings, profile)
    selection = Selection.fit(table[held:], is_spam[held:], "all")
    rows = selection.apply(table)
    fitted = fit_originals(rows[held:], is_spam[held:], seed=0)
    members = Members.from_originals(fitted, rows[held:], is_spam[held:])
    ensemble = ReviewEnsemble(profile, ProductRecord({}), "all", selection, members)
    weighted = rows * fitted.weights

    def originals(part: slice) -> object:
        calls = (fitted.mlp, weighted), (fitted.knn, weighted), (fitted.forest, rows)
        return [model.predict_proba(seen[part])[:, 1] for model, seen in calls]

    agreement = np.isclose(members.votes(rows[:held]), np.array(originals(slice(held)))).mean()
    with threadpool_limits(1):
        theirs = microseconds(originals, 1, min(held, 100))
        ours = microseconds(lambda part: members.votes(rows[part]), 1, held)
        alone, batched = (microseconds(lambda p: ensemble.assess(items[p], readings[p]), n, held) for n in (1, BATCH))
    print(f"{len(items) - held:,} training reviews, {rows.shape[1]} features; {agreement:.2%} of held-out votes agree")
    print(f"One row: scikit-learn {theirs:,.0f} µs, ours {ours:.0f} µs: {theirs / ours:.1f} times (target {TARGET})")
    print(f"With features and the reason: {alone:.0f} µs alone, {batched:.0f} µs a review in batches of {BATCH}")
    sys.exit(theirs / ours < TARGET)


if __name__ == "__main__":
    main()

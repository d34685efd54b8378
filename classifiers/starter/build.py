"""Rebuild the starter: python -m classifiers.starter.build DATA_FOLDER"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from classifiers import bundle
from classifiers.comments.fitting import fit_text
from classifiers.fusion import Fusion
from classifiers.groups import copy_groups, group_folds
from classifiers.model import FEATURE_VERSION
from classifiers.panel import Panel, bounded, passage_margin
from classifiers.starter import FILE_NAME, Starter
from classifiers.starter.sources import Row, load_rows
from classifiers.text.reading import read
from classifiers.thresholds import HamScores


def build_starter(rows: Sequence[Row], *, seed: int = 0) -> Starter:
    taken: Counter[str] = Counter()
    rows = [row for row in rows if taken.update([row.source]) or taken[row.source] <= 3000]
    items, is_spam = [row.item for row in rows], np.array([row.is_spam for row in rows])
    readings = read(items)
    copies = copy_groups(readings)
    weights = 1 / np.bincount(copies)[copies]
    text = fit_text(items, readings, is_spam, weights, group_folds(copies, is_spam, 2, seed), seed=seed)
    fusion = Fusion.fit(bounded(text.whole), is_spam, weights)
    panel = Panel(text.detectors, fusion, passage_margin(text.whole[~is_spam], text.passages[~is_spam], fusion))
    ham = HamScores.of(panel.fuse(text.whole, text.passages)[0][~is_spam])
    return Starter(FEATURE_VERSION, panel, {"comment": ham, "review": ham})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public sets that the model card lists")
    Path(__file__).with_name(FILE_NAME).write_bytes(bundle.dumps(build_starter(load_rows(parser.parse_args().data))))


if __name__ == "__main__":
    main()

"""What a set of text detectors makes of a batch."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.fusion import Opinions, of_rows
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text.features import Features, extract
from chaffwall.classifiers.text.reading import Reading, slices
from chaffwall.classifiers.text_models.bayes import BoostedBayes
from chaffwall.classifiers.text_models.passages import find_passages
from chaffwall.classifiers.text_models.registry import TextDetectors


class TextOpinions(NamedTuple):
    whole: Opinions
    passages: Opinions  # on each text's most spam-like passage, or else on the whole again

    def take(self, rows: NDArray[Any]) -> "TextOpinions":
        return TextOpinions(of_rows(self.whole, rows), of_rows(self.passages, rows))


def opinions_on(
    detectors: TextDetectors, items: Sequence[Item], readings: Sequence[Reading], features: Features
) -> TextOpinions:
    whole = {name: detector.log_odds(features) for name, detector in detectors.items()}
    bayes = detectors.get("bayes")
    rows, passages = find_passages(items, readings, features, bayes) if isinstance(bayes, BoostedBayes) else ([], None)
    if passages is None:
        return TextOpinions(whole, whole)
    passages.cues = features.cues[rows]
    parts = {name: column.copy() for name, column in whole.items()}
    for name, detector in detectors.items():
        parts[name][rows] = detector.log_odds(passages)
    return TextOpinions(whole, parts)


def opinions_on_many(detectors: TextDetectors, items: Sequence[Item], readings: Sequence[Reading]) -> TextOpinions:
    """For more submissions than one extraction takes."""
    found = TextOpinions(*({name: np.empty(len(items)) for name in detectors} for _ in range(2)))
    for part in slices(readings):
        some = opinions_on(detectors, items[part], readings[part], extract(items[part], readings[part]))
        for name in detectors:
            found.whole[name][part], found.passages[name][part] = some.whole[name], some.passages[name]
    return found

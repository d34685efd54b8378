"""The most spam-like stretch of a long text, to be judged alone so that innocent padding cannot bury it."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from classifiers.comments.weights import HashedWeights
from classifiers.item import Item
from classifiers.text.features import Features, extract
from classifiers.text.reading import Reading
from classifiers.text.words import count_words

_SHORTEST_TEXT = 30  # words; less than this has no room for padding
_SHORTEST_PASSAGE = 5
_LEAST_EVIDENCE = 2.5
_SENTENCE_END = re.compile(r"[.!?:\n]\W")


def find_passages(
    items: Sequence[Item], readings: Sequence[Reading], features: Features, bayes: HashedWeights
) -> tuple[list[int], Features | None]:
    """Which submissions have such a stretch, and its features, with the links and the author of the whole."""
    if max(features.word_counts) <= _SHORTEST_TEXT:
        return [], None
    totals = (bayes.of(features.word_ids) + bayes.of(features.pair_ids)).cumsum() * bayes.step
    rows, passages = [], []
    end = 0
    for row, count in enumerate(features.word_counts):
        start, end = end, end + count
        if count <= _SHORTEST_TEXT:
            continue
        running = totals[start:end]
        gains = running - np.minimum.accumulate(running)
        last = int(gains.argmax())
        if gains[last] < _LEAST_EVIDENCE:
            continue
        first = int(running[: last + 1].argmin())
        if _SHORTEST_PASSAGE <= last - first < 0.7 * count:
            rows.append(row)
            passages.append(_passage(readings[row], first, last))
    if not rows:
        return [], None
    parts = [replace(items[row], content=passage.prose) for row, passage in zip(rows, passages, strict=True)]
    return rows, extract(parts, passages)


def _passage(reading: Reading, first: int, last: int) -> Reading:
    start = end = 0
    for place, token in enumerate(reading.tokens[:last]):
        end = reading.prose.index(token, end) + len(token)
        if place == first:
            start = end - len(token)
    prose, tokens = reading.prose[start : end + 1], reading.tokens[first:last]
    hashes = reading.token_hashes[4 * first : 4 * last]
    return replace(reading, prose=prose, tokens=tokens, token_hashes=hashes, words=count_words(prose, tokens))

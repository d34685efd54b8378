"""The most spam-like stretch of a long text, to be judged alone so that innocent padding cannot bury it."""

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
_LONGEST_SHARE = 0.7
_BARRIER = -(1 << 40)


def find_passages(
    items: Sequence[Item], readings: Sequence[Reading], features: Features, bayes: HashedWeights
) -> tuple[list[int], Features | None]:
    """Which submissions have such a stretch, and its features, with the links and the author of the whole."""
    if max(features.word_counts) <= _SHORTEST_TEXT:
        return [], None
    evidence = np.add(bayes.of(features.word_ids), bayes.of(features.pair_ids), dtype=np.int64)
    starts = features.word_starts
    evidence[starts] = _BARRIER
    totals = evidence.cumsum()
    gains = totals - np.minimum.accumulate(totals)  # the best stretch that ends at each word (Kadane's algorithm)
    best = np.maximum.reduceat(gains, starts).tolist()
    rows, passages = [], []
    for row, count in enumerate(features.word_counts):
        if count > _SHORTEST_TEXT and best[row] * bayes.step >= _LEAST_EVIDENCE:
            start = starts[row]
            last = int(gains[start : start + count].argmax())
            first = int(totals[start : start + last + 1].argmin())
            if _SHORTEST_PASSAGE <= last - first < _LONGEST_SHARE * count:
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

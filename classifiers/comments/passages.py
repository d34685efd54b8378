"""The most spam-like stretch of a long text, to be judged alone so that innocent padding cannot bury it."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from classifiers.comments.weights import HashedWeights
from classifiers.item import Item
from classifiers.text.features import Features, extract
from classifiers.text.reading import Reading
from classifiers.text.words import count_words, hash_words, split_words

_SHORTEST_TEXT = 30  # words; less than this has no room for padding
_SHORTEST_PASSAGE = 3
_LEAST_EVIDENCE = 6.5
_LONGEST_SHARE = 0.7
_REACH = 120  # characters
_SPILL = 30  # a stretch that runs this little into a neighbouring sentence is cut back
_SENTENCE_END = re.compile(r"[.!?]\s|\n(?<! \n)(?<! \r\n)")
_OPENING = re.compile(f".*(?:{_SENTENCE_END.pattern})", re.DOTALL)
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
    parts = [
        replace(items[row], content=passage.prose, context="") for row, passage in zip(rows, passages, strict=True)
    ]
    return rows, extract(parts, passages)


def _passage(reading: Reading, first: int, last: int) -> Reading:
    """Fitted to whole sentences where they end nearby: a few words out of context can make anything look bad."""
    prose = reading.prose
    start = end = 0
    for place, token in enumerate(reading.tokens[:last]):
        end = prose.index(token, end) + len(token)
        if place == first:
            start = end - len(token)
    spill = min(_SPILL, (end - start) // 3)
    if opening := _OPENING.match(prose, max(0, start - _REACH), start + spill):
        start = opening.end()
    elif start <= _REACH:
        start = 0
    if closing := _SENTENCE_END.search(prose, end - spill, end + _REACH):
        end = closing.end()
    elif end + _REACH >= len(prose):
        end = len(prose)
    prose = prose[start:end].strip()
    tokens = split_words(prose)
    words = count_words(prose, tokens)
    return replace(reading, prose=prose, tokens=tokens, token_hashes=hash_words(tokens), words=words)

"""The most spam-like stretch of a long text, to be judged alone so that innocent padding cannot bury it."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.probability import Flags
from chaffwall.classifiers.text.features import Features, extract
from chaffwall.classifiers.text.reading import Reading
from chaffwall.classifiers.text.words import count_words, hash_words, split_words
from chaffwall.classifiers.text_models.weights import HashedWeights

ROOM_FOR_PADDING = 30  # words
_SHORTEST_PASSAGE = 3
_LEAST_EVIDENCE = 2.5
_WORD_COST = 0.25  # in log odds, so that a stretch does not run on through bland words
_LONGEST_SHARE = 0.7
_REACH = 300  # characters
_SPILL = 30  # a stretch that runs this little into a neighbouring sentence is cut back
_LINE_END = r"\n(?<! \n)(?<! \r\n)"
_PARAGRAPH, _SENTENCE = (  # patterns for the first end of one, and for the last
    (re.compile(end), re.compile(f".*(?:{end})", re.DOTALL)) for end in (_LINE_END, rf"[.!?]\s|[。！？]|{_LINE_END}")
)
_BARRIER = -(1 << 40)
_Ends = Sequence[tuple[re.Pattern[str], re.Pattern[str]]]


def find_passages(
    items: Sequence[Item], readings: Sequence[Reading], features: Features, bayes: HashedWeights, wanted: Flags
) -> tuple[list[int], Features] | None:
    """Which of the wanted texts have such a stretch, and its features, with the links and the author of the whole."""
    if max(features.word_counts) <= ROOM_FOR_PADDING:
        return None
    evidence = np.add(bayes.of(features.word_ids), bayes.of(features.pair_ids), dtype=np.int64)
    evidence -= round(_WORD_COST / bayes.step)
    starts = features.word_starts
    evidence[starts] = _BARRIER
    totals = evidence.cumsum()
    gains = totals - np.minimum.accumulate(totals)  # the best stretch that ends at each word (Kadane's algorithm)
    best = np.maximum.reduceat(gains, starts).tolist()
    rows, passages = [], []
    for row, count in enumerate(features.word_counts):
        if count > ROOM_FOR_PADDING and wanted[row] and best[row] * bayes.step >= _LEAST_EVIDENCE:
            start = starts[row]
            last = int(gains[start : start + count].argmax())
            first = int(totals[start : start + last + 1].argmin())
            if _SHORTEST_PASSAGE <= last - first < _LONGEST_SHARE * count:
                rows.append(row)
                passages.append(_passage(readings[row], first, last))
    if not rows:
        return None
    parts = [
        replace(items[row], content=passage.prose, context="") for row, passage in zip(rows, passages, strict=True)
    ]
    return rows, extract(parts, passages)


def _passage(reading: Reading, first: int, last: int) -> Reading:
    """Widened to its paragraph, or else to sentences: a few words out of context can make anything look bad."""
    prose, tokens = reading.prose, reading.tokens
    start = end = _place_of(prose, tokens, first)
    for token in tokens[first:last]:
        end = prose.index(token, end) + len(token)
    spill = min(_SPILL, (end - start) // 2)
    for ends in ((_PARAGRAPH, _SENTENCE), (_SENTENCE,)):
        opening, closing = _opening(prose, start, spill, ends), _closing(prose, end, spill, ends)
        if closing - opening <= _LONGEST_SHARE * len(prose):
            break
    prose = prose[opening:closing].strip()
    tokens = split_words(prose)
    words = count_words(prose, tokens)
    return replace(reading, prose=prose, tokens=tokens, token_hashes=hash_words(tokens), words=words)


def _place_of(prose: str, tokens: list[str], wanted: int) -> int:
    """Where a word starts, found by the letters that come before it."""
    token, before = tokens[wanted], " ".join(tokens[:wanted])
    return len(prose) - len(prose.split(token, before.count(token) + 1)[-1]) - len(token)


def _opening(prose: str, start: int, spill: int, ends: _Ends) -> int:
    for _, last in ends:
        if found := last.match(prose, max(0, start - _REACH), start + spill):
            return found.end()
        if start <= _REACH:
            return 0
    return start


def _closing(prose: str, end: int, spill: int, ends: _Ends) -> int:
    for first, _ in ends:
        if found := first.search(prose, end - spill, end + _REACH):
            return found.end()
        if end + _REACH >= len(prose):
            return len(prose)
    return end

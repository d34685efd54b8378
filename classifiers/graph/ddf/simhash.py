"""Words, symbols and SimHash fingerprints (Charikar, 2002) of many texts at once."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple
from unicodedata import category

import numpy as np
from numpy.typing import NDArray

CHARACTERS_READ = 500
_MOST_WORDS = 255  # the votes for one bit must fit in a byte
_SHORTEST_WORD = 4  # shorter words are mostly grammar, and make unrelated texts look alike
_FEWEST_WORDS = 4  # "Works well" is written independently every day
_NEAR_BITS = 6
_TEXTS_AT_ONCE = 2048  # bounds the memory that arrays of characters take
_SPACE, _SYMBOL, _LETTER, _IDEOGRAPH = range(4)


class Words(NamedTuple):
    hashes: NDArray[np.uint64]  # per word
    text: NDArray[np.intp]  # per word: the text that it is in
    symbols: NDArray[np.intp]  # per text: punctuation, emoji and the like


def read_words(texts: Sequence[str]) -> Words:
    """Hash the longer words at the start of each text. In Chinese and Japanese a word is a pair of characters."""
    openings = [text[:CHARACTERS_READ].lower() for text in texts]
    ends = np.cumsum([len(opening) + 1 for opening in openings], dtype=np.intp)
    codes = np.frombuffer(" ".join(["", *openings, ""]).encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _character_kinds().take(codes, mode="clip")
    is_letter = kinds == _LETTER
    starts, stops = (np.flatnonzero(is_letter[1:] != is_letter[:-1]) + 1).reshape(-1, 2).T
    long_enough = stops - starts >= _SHORTEST_WORD
    starts, stops = starts[long_enough], stops[long_enough]
    ideographs = np.flatnonzero((kinds[:-1] == _IDEOGRAPH) & (kinds[1:] == _IDEOGRAPH))
    starts, stops = np.r_[starts, ideographs], np.r_[stops, ideographs + 2]
    # The length and the first four and last two characters tell words apart well enough, at a fixed cost a word.
    hashes = (stops - starts).astype(np.uint64)
    for position in (starts, starts + 1, starts + 2, starts + 3, stops - 2, stops - 1):
        hashes = hashes * np.uint64(1_000_003) + codes[np.minimum(position, stops - 1)]
    order = np.argsort(starts, kind="stable")
    symbols = np.bincount(np.searchsorted(ends, np.flatnonzero(kinds == _SYMBOL)), minlength=len(texts))
    return Words(_scramble(hashes[order]), np.searchsorted(ends, starts[order]), symbols)


def read_batches(texts: Sequence[str]) -> Iterator[tuple[slice, Words]]:
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        batch = slice(start, start + _TEXTS_AT_ONCE)
        yield batch, read_words(texts[batch])


def fingerprints(words: Words) -> NDArray[np.uint64]:
    """Each bit is the majority of that bit over a text's words. Zero marks a text too short to compare."""
    counts = np.bincount(words.text, minlength=len(words.symbols))
    place = np.arange(len(words.text)) - (np.cumsum(counts) - counts)[words.text]
    voting = (counts[words.text] >= _FEWEST_WORDS) & (place < _MOST_WORDS)
    compared = counts >= _FEWEST_WORDS
    prints = np.zeros(len(counts), np.uint64)
    if compared.any():
        ballots = np.unpackbits(words.hashes[voting].view(np.uint8)).view(np.uint64).reshape(-1, 8)
        votes = np.add.reduceat(ballots, np.flatnonzero(place[voting] == 0)).view(np.uint8)  # eight bits an addition
        majority = np.minimum(counts[compared], _MOST_WORDS)[:, None] // 2
        prints[compared] = np.packbits(votes > majority).view(np.uint64)
    return prints


def has_near_copy(prints: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """Whether another fingerprint is within a few bits, judged by neighbours in eight sorted orders.

    Equal fingerprints are always found; those that differ are found most of the time.
    """
    distinct, which, counts = np.unique(prints, return_inverse=True, return_counts=True)
    found = counts > 1
    rotated = distinct
    for _ in range(8):
        rotated = (rotated << np.uint64(8)) | (rotated >> np.uint64(56))
        order = np.argsort(rotated)
        near = np.bitwise_count(distinct[order[1:]] ^ distinct[order[:-1]]) <= _NEAR_BITS
        found[order[1:][near]] = found[order[:-1][near]] = True
    return np.asarray(found[which] & (prints != 0))


def _scramble(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    for _ in range(3):
        values = (values ^ (values >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return values ^ (values >> np.uint64(31))


@cache
def _character_kinds() -> NDArray[np.uint8]:
    """By code point. Everything past the table, which is mostly emoji, counts as its last entry: a symbol."""
    kinds = {"L": _LETTER, "M": _LETTER, "N": _LETTER, "Z": _SPACE}
    table = np.array([kinds.get(category(chr(code))[0], _SYMBOL) for code in range(0x10000)], np.uint8)
    table[: ord(" ")] = _SPACE
    table[0x3040:0xA000][table[0x3040:0xA000] == _LETTER] = _IDEOGRAPH
    return table

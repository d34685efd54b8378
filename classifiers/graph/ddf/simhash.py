"""SimHash fingerprints (Charikar, 2002) of many texts at once."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.probability import Flags
from chaffwall.classifiers.text.disguises.folding import fold
from chaffwall.classifiers.text.words import hash_words, is_unspaced, split_words

CHARACTERS_READ = 500
_MOST_WORDS = 255  # the votes for one bit must fit in a byte
_SHORTEST_WORD = 4  # shorter words are mostly grammar, and make unrelated texts look alike
_FEWEST_WORDS = 4  # "Works well" is written independently every day
_NEAR_BITS = 6
_TEXTS_AT_ONCE = 2048


def long_words(text: str) -> list[str]:
    """The different ones at the start of a text."""
    words = dict.fromkeys(split_words(fold(text[:CHARACTERS_READ])))
    return [word for word in words if len(word) >= _SHORTEST_WORD or is_unspaced(word)][:_MOST_WORDS]


def fingerprints(texts: Iterable[list[str]]) -> NDArray[np.uint64]:
    """Each bit is the majority of that bit over a text's `long_words`. Zero marks a text too short to compare."""
    hashed = (hash_words(words) if len(words) >= _FEWEST_WORDS else b"" for words in texts)
    batches = [np.zeros(0, np.uint64)]
    while batch := list(islice(hashed, _TEXTS_AT_ONCE)):
        counts = np.array([len(hashes) // 4 for hashes in batch])
        bits = np.unpackbits(_widened(np.frombuffer(b"".join(batch), np.uint32)).view(np.uint8))
        starts = (np.cumsum(counts) - counts)[counts > 0]
        votes = np.add.reduceat(bits.view(np.uint64).reshape(-1, 8), starts).view(np.uint8)  # eight bits an addition
        batches.append(np.zeros(len(batch), np.uint64))
        batches[-1][counts > 0] = np.packbits(votes > counts[counts > 0, None] // 2).view(np.uint64)
    return np.concatenate(batches)


def has_near_copy(prints: NDArray[np.uint64]) -> Flags:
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


def _widened(hashes: NDArray[np.uint32]) -> NDArray[np.uint64]:
    values = hashes.astype(np.uint64)
    for _ in range(3):
        values = (values ^ (values >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return values ^ (values >> np.uint64(31))

"""Hashed features of a batch, computed in a few passes over its joined text.

Each submission has a set of features in each of five blocks. The more a block has, the less each is worth, so a long
text cannot drown its links and its author's name.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_digest

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text.cues import PLAIN_REVIEW, cue_table
from chaffwall.classifiers.text.destination import Destination, destination_of
from chaffwall.classifiers.text.reading import MOST_ITEMS, SPACING, Reading
from chaffwall.classifiers.text.structure import find_cues
from chaffwall.classifiers.text.words import hash_words

BITS = 20
BLOCKS = 5  # words and word pairs; cues; the destination's tokens; its character n-grams; those of the text
_ROW_KEYS = np.arange(BLOCKS * MOST_ITEMS + 1, dtype=np.uint32) << BITS
_DROP = np.uint32(32 - BITS)
_ID = np.uint32((1 << BITS) - 1)
_MIX = np.uint32(0x9E3779B1)
_MIX_TWICE = np.uint32(int(_MIX) ** 2 % 2**32)
_EDGE = xxh32_digest(b"\0edge")
_GAP = "\x02" * 5  # folding removes this sign, and no n-gram reaches across a gap
_DAMPING = 0.35  # at 0.5 all texts would weigh alike, but a longer one does hold more evidence
_WORD_LIKE_CUES = ~PLAIN_REVIEW  # as a token it would excuse any spam that came with stars
_SAME_SHAPE = bytes.maketrans(b"l013457", b"ioieast")


@dataclass(slots=True)
class Features:
    """`ids[starts[r]:starts[r + 1]]` are the features of row r: block b of submission i is row `b * size + i`."""

    size: int
    ids: NDArray[np.intp]
    starts: NDArray[np.intp]
    worth: NDArray[np.float64]  # of one feature, by block and submission
    cue_masks: list[int]
    cues: NDArray[np.uint8]
    word_ids: NDArray[np.uint32]  # each submission's words in order, after one place for its edge
    pair_ids: NDArray[np.uint32]  # each of those with the next
    word_counts: list[int]
    word_starts: list[int]
    destinations: list[Destination]


def extract(items: Sequence[Item], readings: Sequence[Reading]) -> Features:
    """For at most `MOST_ITEMS` submissions; see `reading.slices`."""
    size = len(items)
    destinations = list(map(destination_of, items, readings))
    masks = list(map(find_cues, items, readings, destinations))
    runs = [reading.token_hashes for reading in readings]
    runs += [_cue_hashes(mask & _WORD_LIKE_CUES & ~place.cues) for mask, place in zip(masks, destinations, strict=True)]
    runs += [place.tokens + _cue_hashes(place.cues) for place in destinations]
    lengths = [len(run) // 4 + 1 for run in runs]
    *word_starts, places = accumulate(lengths[:size], initial=0)
    tokens = np.frombuffer(_EDGE.join([b"", *runs, b""]), "<u4")

    joined = _GAP.join(["", *[place.text for place in destinations], *[reading.prose for reading in readings], ""])
    joined = joined.encode().translate(_SAME_SHAPE, SPACING).decode()  # so breaking a word up changes no n-gram
    widths = [len(text) + len(_GAP) for text in joined.split(_GAP)[1:-1]]
    grams = _grams(np.frombuffer(joined.encode("utf-32-le"), "<u4"))

    found = np.concatenate([_pairs(tokens[: places + 1]), tokens[:-1], *grams])
    found >>= _DROP
    keys = _row_keys(size).repeat(lengths[:size] + lengths + widths * len(grams))
    keys |= found
    keys.sort()
    is_new = np.empty(len(keys), bool)
    is_new[0] = True
    np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
    keys = keys.compress(is_new)
    starts = keys.searchsorted(_ROW_KEYS[: BLOCKS * size + 1])
    worth = (starts[1:] - starts[:-1]).reshape(BLOCKS, size) ** -_DAMPING
    return Features(
        size,
        (keys & _ID).astype(np.intp),
        starts,
        worth,
        masks,
        cue_table(masks),
        found[places : 2 * places],
        found[:places],
        lengths[:size],
        word_starts,
        destinations,
    )


def word_ids(words: list[str]) -> NDArray[np.uint32]:
    return _ids(hash_words(words))


def cue_ids(mask: int) -> NDArray[np.uint32]:
    return _ids(_cue_hashes(mask))


def _ids(hashes: bytes) -> NDArray[np.uint32]:
    return np.frombuffer(hashes, np.uint32) >> _DROP


def _pairs(hashes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    return (hashes[:-1] * _MIX + hashes[1:]) * _MIX


def _grams(letters: NDArray[np.uint32]) -> list[NDArray[np.uint32]]:
    """The hashes of the two, four and six letters from each place before the closing gap."""
    twos, places = _pairs(letters), len(letters) - len(_GAP)
    fours = twos[:places] * _MIX_TWICE + twos[2 : places + 2]
    return [twos[:places], fours, fours * _MIX_TWICE + twos[4:]]


@lru_cache(maxsize=MOST_ITEMS)
def _row_keys(size: int) -> NDArray[np.uint32]:
    """For the word pairs, then the three blocks of tokens, then each length of n-gram."""
    of_grams = _ROW_KEYS[3 * size : 5 * size]
    return np.concatenate([_ROW_KEYS[:size], _ROW_KEYS[: 3 * size], of_grams, of_grams, of_grams])


@lru_cache(maxsize=1 << 12)
def _cue_hashes(mask: int) -> bytes:
    return b"".join([xxh32_digest(b"cue:%d" % bit) for bit in range(mask.bit_length()) if mask >> bit & 1])

"""MinHash (Broder, 1997) over words and word pairs, with one byte kept of each minimum (Li and König, 2010)."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from xxhash import xxh32_intdigest

SIGNATURE_BYTES = 64
BANDS = 8
_ROWS = 3  # texts that share 70% of their words and pairs then share a band 97 times in 100
_NEAR_COPY = 0.6
_MIXERS = np.array([[xxh32_intdigest(bytes([n])) | 1] for n in range(SIGNATURE_BYTES)], np.uint32)
_BAND_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)
_PAIR = np.uint32(0x9E3779B1)
_END = b"\x9b\x1d\x53\xc7"


def sketch(word_hashes: Sequence[bytes]) -> list[tuple[bytes, tuple[int, ...]]]:
    """Each text's signature and band keys; both are empty for a text without words."""
    if not word_hashes:
        return []
    bounds = [0, *accumulate(step for hashes in word_hashes for step in (len(hashes) // 2, 2))][:-1]
    words = np.frombuffer(_END.join([*word_hashes, _END]), "<u4")
    shingles = words[:-1].repeat(2)  # each word, then its pair with the next
    shingles[1::2] = words[:-1] * _PAIR + words[1:]
    minima = np.minimum.reduceat(shingles * _MIXERS, bounds, axis=1).T[::2]  # not the ends
    signatures = (minima >> 8).astype(np.uint8).tobytes()
    bands = (minima[:, : BANDS * _ROWS].reshape(-1, BANDS, _ROWS) @ _BAND_MIXERS).view(np.int64).tolist()
    return [
        (signatures[row * SIGNATURE_BYTES : (row + 1) * SIGNATURE_BYTES], tuple(bands[row])) if hashes else (b"", ())
        for row, hashes in enumerate(word_hashes)
    ]


def similarity(a: bytes, b: bytes) -> float:
    """The estimated share of words and word pairs that two texts have in common, within about 0.06."""
    if not a or not b:
        return 0.0
    return (int.from_bytes(a) ^ int.from_bytes(b)).to_bytes(SIGNATURE_BYTES).count(0) / SIGNATURE_BYTES


def is_near_copy(a: bytes, b: bytes) -> bool:
    return (a == b and bool(a)) or similarity(a, b) >= _NEAR_COPY

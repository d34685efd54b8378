"""Folded text as words, and words as stable numbers."""

import re
from functools import lru_cache

import regex
import Stemmer
from xxhash import xxh32_digest

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_LONGEST = 40
_WORD = regex.compile(
    rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]{{1,{_LONGEST}}}|[{_UNSPACED}]\p{{M}}{{0,3}}|[\p{{So}}\p{{Sc}}]",
    regex.V1,
)
_UNSPACED_SIGN = regex.compile(f"[{_UNSPACED}]")
_ASCII_WORD = re.compile(rf"[a-z0-9]{{1,{_LONGEST}}}|\$")
_SPACE_OUT = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_OUTLINE = bytes(ord("a") if chr(code).isalnum() else ord(" ") for code in range(256))
_TOO_LONG = b"a" * (_LONGEST + 1)
_SAME_SHAPE = str.maketrans("l013457", "ioieast")  # "1" and "I" stand in for both "i" and "l"
_STEM_LETTERS = 6
_stem = Stemmer.Stemmer("porter", 0).stemWord


def split_words(folded: str) -> list[str]:
    """In scripts without spaces each sign is a word, so that word pairs are character bigrams. So is each emoji."""
    if not folded.isascii():
        return _WORD.findall(folded)
    raw = folded.encode()
    if "$" in folded or _TOO_LONG in raw.translate(_OUTLINE):
        return _ASCII_WORD.findall(folded)
    return raw.translate(_SPACE_OUT).decode().split()


def count_words(folded: str, words: list[str]) -> int:
    """About as many as a translation into English would have."""
    return len(words) if folded.isascii() else len(words) - len(_UNSPACED_SIGN.findall(folded)) // 2


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _UNSPACED_SIGN.match(word) is not None


@lru_cache(maxsize=1 << 16)
def word_hash(word: str) -> bytes:
    """Four bytes that a word shares with its inflections. Numbers of one length are one word."""
    if word.isdigit():
        stem = "#" * len(word)
    elif word.isascii():
        stem = _stem(word if word.isalpha() else word.translate(_SAME_SHAPE)).translate(_SAME_SHAPE)
    else:
        stem = word[:_STEM_LETTERS]
    return xxh32_digest(stem.encode())


def hash_words(words: list[str]) -> bytes:
    return b"".join(map(word_hash, words))

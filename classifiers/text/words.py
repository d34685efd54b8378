"""Folded text as words, and words as stable numbers."""

import re
from functools import lru_cache

import regex
import Stemmer
from xxhash import xxh32_digest

COMMON_WORDS = frozenset(
    "about after also been before best does from good great have here into just like make more most "  # noqa: SIM905
    "much only other over post blog some than that their them then there these they this time using "
    "very were what when which will with would your the and for you are not how why can our was but "
    "all one new out get has its".split()
)

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_LONGEST = 40
_WORD = regex.compile(
    rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]{{1,{_LONGEST}}}|[{UNSPACED}]\p{{M}}{{0,3}}|[\p{{So}}\p{{Sc}}]",
    regex.V1,
)
_UNSPACED_SIGN = regex.compile(f"[{UNSPACED}]")
_ASCII_GAPS = "".join(sign if _WORD.match(sign) else " " for sign in map(chr, range(128)))
_ALPHABETIC_WORD = re.compile(f"[a-z0-9а-яα-ω]{{1,{_LONGEST}}}")
_BEYOND_ALPHABETS = re.compile("[^\\t-#%-~а-яα-ω]")
_CACHED_WORDS = 1 << 15
_SAME_SHAPE = str.maketrans("l013457", "ioieast")  # "1" and "I" stand in for both "i" and "l"
_STEM_LETTERS = 6
_stem = Stemmer.Stemmer("porter", 0).stemWord


def split_words(folded: str) -> list[str]:
    """In scripts without spaces each sign is a word, so that word pairs are character bigrams. So is each emoji."""
    if not folded.isascii():
        return (_WORD if _BEYOND_ALPHABETS.search(folded) else _ALPHABETIC_WORD).findall(folded)
    words = folded.replace("$", " $ ").translate(_ASCII_GAPS).split()  # a third of the pattern's time
    return words if len(folded) <= _LONGEST or max(map(len, words), default=0) <= _LONGEST else _WORD.findall(folded)


def count_words(folded: str, words: list[str]) -> int:
    """About as many as a translation into English would have."""
    if folded.isascii() or len(words) * 3 < len(folded):
        return len(words)
    return len(words) - len(_UNSPACED_SIGN.findall(folded)) // 2


@lru_cache(maxsize=1 << 14)
def is_unspaced(word: str) -> bool:
    return not word.isascii() and _UNSPACED_SIGN.match(word) is not None


def hash_words(words: list[str]) -> bytes:
    """Four bytes a word, which it shares with its inflections. Numbers of one length are one word."""
    return b"".join(map(_hashes.__getitem__, words))


class _Hashes(dict[str, bytes]):
    """A cache that is emptied when full: a hit costs half of what it does in `lru_cache`."""

    def __missing__(self, word: str) -> bytes:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        if word.isdigit():
            stem = "#" * len(word)
        elif word.isascii():
            stem = _stem(word if word.isalpha() else word.translate(_SAME_SHAPE)).translate(_SAME_SHAPE)
        else:
            stem = word[:_STEM_LETTERS]
        self[word] = digest = xxh32_digest(stem.encode())
        return digest


_hashes = _Hashes()

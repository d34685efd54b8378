"""Finds blocked words and phrases, through disguises, in time that does not grow with their number."""

from collections.abc import Iterable
from typing import NamedTuple

import disarm
import regex

from chaffwall.classifiers.text.disguises.folding import fold
from chaffwall.classifiers.text.words import UNSPACED

_BREAK = "|"
_LETTERS = rf"[{UNSPACED}]|[^\W{UNSPACED}]++"  # without spaces there are no whole words, so each sign counts as one
_JOINED = r"(?<=\w)[-'’./*](?=\w)"
_PIECE = regex.compile(rf"(?P<word>{_LETTERS})|{_JOINED}|(?P<gap>[\p{{P}}|\n\r\u2028\u2029])")
_DASH = regex.compile("[\u2012-\u2015]")  # folding makes hyphens of them, which join words
_WRITTEN = regex.compile(_LETTERS)
_SIGN = regex.compile(r"[^\w\s'’-]")
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Cyrillic}\p{Greek}])\p{M}++|[ıłøđ]")
_SHORT_WORD = 5  # letters; up to here an accent often makes another word, as in ano and año, schon and schön


class Found(NamedTuple):
    phrase: str
    is_sure: bool  # or else a long word differs by one accent, which may be a disguise or another word


def words_of(text: str) -> tuple[str, ...]:
    """Its folded words, with a mark where punctuation or a new line parts two of them."""
    words: list[str] = []
    for word, gap in _PIECE.findall(fold(_DASH.sub(" - ", text))):
        if word or (gap and words and words[-1] != _BREAK):
            words.append(word or _BREAK)
    return tuple(words[:-1] if words and words[-1] == _BREAK else words)


class BlockedWords:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases: dict[tuple[str, ...], list[str]] = {}
        for phrase in phrases:
            self._phrases.setdefault(words_of(phrase), []).append(phrase)
        self._lengths = sorted({len(words) for words in self._phrases if words})
        self._first_words = {words[0] for words in self._phrases if words}

    def __bool__(self) -> bool:
        return bool(self._lengths)

    def find(self, text: str) -> Found | None:
        words = words_of(text)
        starts = [place for place, word in enumerate(words) if word in self._first_words]
        runs = (words[start : start + length] for length in self._lengths for start in starts)
        phrases = [phrase for run in dict.fromkeys(filter(self._phrases.get, runs)) for phrase in self._phrases[run]]
        if not phrases:
            return None
        spelt, accents = _spelling(text), _accents(text)
        # Signs are no part of a word, so "18+" would otherwise block every 18.
        found = (
            _compare(phrase, accents) for phrase in phrases if not _SIGN.search(phrase) or _spelling(phrase) in spelt
        )
        return max(filter(None, found), key=lambda each: each.is_sure, default=None)


def _spelling(text: str) -> str:
    return " ".join(fold(text).split())


def _accents(text: str) -> dict[str, set[tuple[str, ...]]]:
    """For each folded word, the accents with which the text writes it."""
    found: dict[str, set[tuple[str, ...]]] = {}
    for word in set(_WRITTEN.findall(disarm.normalize(text.replace("İ", "i").lower(), form="NFC"))):
        found.setdefault(fold(word), set()).add(tuple(_ACCENT.findall(disarm.normalize(word, form="NFD"))))
    return found


def _compare(phrase: str, written: dict[str, set[tuple[str, ...]]]) -> Found | None:
    is_sure = True
    for word, wanted in _accents(phrase).items():
        if word in written and wanted.isdisjoint(written[word]):
            if len(word) <= _SHORT_WORD:
                return None
            is_sure &= any(
                len(set(accents) ^ set(own)) > 1 or len(accents) > len(own) + 1
                for accents in written[word]
                for own in wanted
            )
    return Found(phrase, is_sure)

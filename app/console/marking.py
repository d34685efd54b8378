"""Finds a text's telling words in it. The template does the marking, so the pieces stay text."""

from collections.abc import Mapping
from heapq import nlargest

from chaffwall.classifiers.text.words import COMMON_WORDS, is_unspaced

_MOST_MARKED = 6
_FAINTEST_MARKED = 0.35


def marked(text: str, telling: Mapping[str, float]) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is one of the words that pull hardest towards spam."""
    strong = (word for word, pull in telling.items() if pull >= _FAINTEST_MARKED and _is_worth_marking(word))
    places = sorted(
        place for word in nlargest(_MOST_MARKED, strong, key=telling.__getitem__) for place in _places(text, word)
    )
    pieces, done = [], 0
    for start, end in places:
        if end > done:
            pieces += [(text[done:start], False), (text[max(start, done) : end], True)]
            done = end
    return [piece for piece in (*pieces, (text[done:], False)) if piece[0]]


def _is_worth_marking(word: str) -> bool:
    return (len(word) > 2 or not word.isascii()) and word.casefold() not in COMMON_WORDS


def _places(text: str, word: str) -> list[tuple[int, int]]:
    places, start = [], text.find(word)
    while start >= 0:
        end = start + len(word)
        if is_unspaced(word) or not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            places.append((start, end))
        start = text.find(word, end)
    return places

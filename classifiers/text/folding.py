"""Disguises undone, so that a text is judged by what a reader sees in it."""

import re

from classifiers.text.letters import plain_letters
from classifiers.text.lookalikes import one_alphabet

_LETTER = r"[^\W_\u0900-\uffff]"  # scripts beyond this range write whole syllables or words as one sign
_SPELT_OUT = re.compile(
    rf"(?<![\w'])(?:{_LETTER}(?P<gap>[^\w\n']{{1,3}}|_){_LETTER}(?:(?P=gap){_LETTER})+(?![^\W_]|')"
    rf"|{_LETTER}{{1,2}}(?P<mark>[.*|~+-]){_LETTER}{{1,2}}(?:(?P=mark){_LETTER}{{1,2}})+(?!\w))"
)
_WEDGE = re.compile(r"(?<=[^\W\d_])[*|~^](?=[^\W\d_])")
_LEET_WORD = re.compile(r"(?<![\w@$])(?=[013457@$]{0,2}[a-z]{1,20}[013457@$]{1,2}[a-z])[a-z013457@$]{3,24}(?![\w@$])")
_LEET = str.maketrans("013457@$", "oieastas")
_CYRILLIC_LEET = re.compile(r"(?<=[а-я])[036@](?=[а-я])|(?<!\w)[036](?=[а-я]{4})")
_CYRILLIC_DIGITS = {"0": "о", "3": "з", "6": "б", "@": "а"}

# Searching an ASCII text's outline for a few literals is several times quicker than running the patterns.
_OUTLINE = bytes(ord("a") if chr(code).isalnum() else ord(" ") for code in range(256))
_LEET_OUTLINE = bytes(
    ord("0") if chr(code) in "013457@$" else ord("a") if chr(code).isalpha() else ord("*" if code in b"*|~^" else " ")
    for code in range(256)
)
_SHORT_PIECES = re.compile(rb" a(?: {1,3}a {1,3}a|a? aa? aa?) ")


def fold(text: str) -> str:
    """Lower case, with look-alike, invisible and styled letters, broken-up words and digits for letters undone."""
    return settle(unmask(text))


def unmask(text: str) -> str:
    """The first half of `fold`. It keeps case and digits, so addresses can still be read."""
    text = plain_letters(text)
    if text.isascii():
        outline = f" {text} ".encode().translate(_OUTLINE)
        return _SPELT_OUT.sub(_join, text) if _SHORT_PIECES.search(outline) else text
    return one_alphabet(_SPELT_OUT.sub(_join, text))


def settle(unmasked: str) -> str:
    """The second half of `fold`."""
    text = unmasked.casefold()
    if text.isascii():
        outline = text.encode().translate(_LEET_OUTLINE)
        if b"0a" not in outline and b"*" not in outline:
            return text
    else:
        text = _CYRILLIC_LEET.sub(lambda digit: _CYRILLIC_DIGITS[digit[0]], text)
    return _LEET_WORD.sub(lambda word: word[0].translate(_LEET), _WEDGE.sub("", text))


def _join(match: re.Match[str]) -> str:
    gap = match["gap"] or match["mark"]
    joined = match[0].replace(gap, "")
    is_list = "," in gap or (gap.isspace() and len(joined) == 3 and not joined.isascii())  # "а я в" is Russian
    return match[0] if is_list or joined.isdigit() else joined

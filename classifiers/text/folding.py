"""Disguises undone, so that a text is judged by what a reader sees in it."""

import re
from string import ascii_letters, digits

from classifiers.text.letters import plain_letters
from classifiers.text.lookalikes import one_alphabet
from classifiers.text.outline import outline_table

_LETTER = r"[^\W_\u0900-\uffff]"  # scripts beyond this range write whole syllables or words as one sign
_SPELT_OUT = re.compile(
    rf"(?<![\w'])(?:{_LETTER}(?P<gap>[^\w\n']{{1,3}}|_){_LETTER}(?:(?P=gap){_LETTER})+(?![^\W_]|')"
    rf"|{_LETTER}{{1,2}}(?P<mark>[.*|~+-]){_LETTER}{{1,2}}(?:(?P=mark){_LETTER}{{1,2}})+(?!\w))"
)
_WEDGE = re.compile(r"[*|~^](?<=[^\W\d_].)(?=[^\W\d_])")
_LEET_WORD = re.compile(r"(?<![\w@$])(?=[013457@$]{0,2}[a-z]{1,20}[013457@$]{1,2}[a-z])[a-z013457@$]{3,24}(?![\w@$])")
_LEET = str.maketrans("013457@$", "oieastas")
_CYRILLIC_LEET = re.compile(r"[036@](?:(?<=[а-я].)(?=[а-я])|(?<!\w.)(?<!@)(?=[а-я]{4}))")
_CYRILLIC_DIGITS = {"0": "о", "3": "з", "6": "б", "@": "а"}

# A search of the text's outline for a rare sign is ten times quicker than these patterns, and seldom finds one.
_PIECES = outline_table({"a": f"{ascii_letters}{digits}'", ".": ".*|~+-"}, wide="a")
_LONE_LETTERS = re.compile(rb" a [ .]{0,2}a[ .]{1,3}a(?!a)")
_CONTINUATIONS = bytes(range(0x80, 0xC0))  # without them, UTF-8 has one byte a character
_SHORT_PIECES = re.compile(rb"\.(?:aa?\.a|[ .]{1,2}a\.)")
_STAND_INS = outline_table({"a": ascii_letters, "0": "013457@$", "*": "*|~^"}, wide=" ")
_WEDGE_SIGN, _DIGIT_SIGN = b"*0"  # `in` finds a number ten times sooner than bytes
_INNER_DIGIT = re.compile(rb"0(?<=a0)0?a")


def fold(text: str) -> str:
    """Lower case, with look-alike, invisible and styled letters, broken-up words and digits for letters undone."""
    return settle(unmask(text))


def unmask(text: str) -> str:
    """The first half of `fold`. It keeps case and digits, so addresses can still be read."""
    text = plain_letters(text)
    is_ascii, raw = text.isascii(), f" {text}".encode()
    outline = raw.translate(_PIECES) if is_ascii else raw.translate(_PIECES, _CONTINUATIONS)
    if _LONE_LETTERS.search(outline) or _SHORT_PIECES.search(outline):
        text = _SPELT_OUT.sub(_join, text)
    return text if is_ascii else one_alphabet(text)


def settle(unmasked: str) -> str:
    """The second half of `fold`."""
    text = unmasked.casefold()
    outline = text.encode().translate(_STAND_INS)
    if _WEDGE_SIGN in outline:
        text = _WEDGE.sub("", text)
        outline = text.encode().translate(_STAND_INS)
    if _DIGIT_SIGN not in outline:
        return text
    if not text.isascii():
        text = _CYRILLIC_LEET.sub(lambda digit: _CYRILLIC_DIGITS[digit[0]], text)
    return _LEET_WORD.sub(lambda word: word[0].translate(_LEET), text) if _INNER_DIGIT.search(outline) else text


def _join(match: re.Match[str]) -> str:
    gap = match["gap"] or match["mark"]
    joined = match[0].replace(gap, "")
    is_list = "," in gap or (gap.isspace() and len(joined) == 3 and not joined.isascii())  # "а я в" is Russian
    return match[0] if is_list or joined.isdigit() else joined

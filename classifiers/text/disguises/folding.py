"""Disguises undone, so that a text is judged by what a reader sees in it."""

import re
from string import ascii_letters, digits

from chaffwall.classifiers.text.disguises.letters import plain_letters
from chaffwall.classifiers.text.disguises.lookalikes import one_alphabet
from chaffwall.classifiers.text.halving import halves

_LETTER = r"[^\W_\u0900-\uffff]"  # scripts beyond this range write whole syllables or words as one sign
_SPELT_OUT = re.compile(
    rf"(?<![\w'])(?:{_LETTER}(?P<gap>[^\w\n']{{1,3}}|_){_LETTER}(?:(?P=gap){_LETTER})+(?![^\W_]|')"
    rf"|{_LETTER}{{1,2}}(?P<mark>[.*|~+-]){_LETTER}{{1,2}}(?:(?P=mark){_LETTER}{{1,2}})+(?!\w))"
)
_GAP = re.compile(r"(?:[^\w\n',=]|_){1,3}")
_SCATTERED = re.compile(rf"(?<![^\W_])(?<!'){_LETTER}(?:{_GAP.pattern}{_LETTER}(?![^\W_]|')){{4,}}")
_WEDGE = re.compile(r"[*|~^](?<=[^\W\d_].)(?=[^\W\d_])")
_LEET_WORD = re.compile(
    r"(?<![\w@$])(?=[013457@$]{0,2}[a-z]{1,20}[013457@$]{1,2}[a-z])"
    r"(?!\w{1,24}@[\w-]{1,63}\.[a-z]{2})"  # in an e-mail address, "@" is no "a"
    r"[a-z013457@$]{3,24}(?![\w@$])"
)
_LEET = str.maketrans("013457@$", "oieastas")
_CYRILLIC_LEET = re.compile(r"[036@](?:(?<=[а-я].)(?=[а-я])|(?<!\w.)(?<!@)(?=[а-я]{4}))")
_CYRILLIC_DIGITS = {"0": "о", "3": "з", "6": "б", "@": "а"}


def _outline_table(classes: dict[str, str], *, wide: str) -> bytes:
    """Each class's characters become its key, bytes beyond ASCII become `wide`, and all else a space."""
    table = bytearray(b" " * 128 + wide.encode() * 128)
    for sign, members in classes.items():
        for member in members:
            table[ord(member)] = ord(sign)
    return bytes(table)


# A search of the text's outline for a rare sign spares most texts these patterns, and a long one a third of its time.
_PIECES = _outline_table({"a": f"{ascii_letters}{digits}'", ".": ".*|~+-"}, wide="a")[:0xE0].ljust(256)  # see _LETTER
_LONE_LETTERS = re.compile(rb" a [ .]{0,2}a[ .]{1,3}a(?!a)")
_CONTINUATIONS = bytes(range(0x80, 0xC0))  # without them, UTF-8 has one byte a character
_SHORT_PIECES = re.compile(rb"\.(?:aa?\.a|[ .]{1,2}a\.)")
_STAND_INS = _outline_table({"a": ascii_letters, "0": "013457@$", "*": "*|~^"}, wide=" ")
_WEDGE_SIGN, _DIGIT_SIGN = b"*0"  # `in` finds a number ten times sooner than bytes
_INNER_DIGIT = re.compile(rb"0(?<=a0)0?a")


def fold(text: str) -> str:
    """Lower case, with look-alike, invisible and styled letters, broken-up words and digits for letters undone."""
    return settle(one_alphabet(rejoin(plain_letters(text))))


def rejoin(text: str) -> str:
    """Words that were broken up by spaces or signs, whole again."""
    raw = f" {text}".encode()
    outline = raw.translate(_PIECES) if text.isascii() else raw.translate(_PIECES, _CONTINUATIONS)
    if not (_LONE_LETTERS.search(outline) or _SHORT_PIECES.search(outline)):
        return text
    if parts := halves(text):
        return "".join(map(rejoin, parts))
    return _SPELT_OUT.sub(_join, _SCATTERED.sub(_gather, text))


def settle(unmasked: str) -> str:
    """The last step of `fold`. Until then case and digits are kept, so addresses can still be read."""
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


def _gather(match: re.Match[str]) -> str:
    """Letters with all sorts of gaps between them. Where there are only two sorts, one of them parts the words."""
    joined = _GAP.sub("", match[0])
    is_word = 2 * sum(map(str.isalpha, joined)) > len(joined)
    return joined if is_word and len(set(_GAP.findall(match[0]))) > 2 else match[0]


def _join(match: re.Match[str]) -> str:
    gap = match["gap"] or match["mark"]
    joined = match[0].replace(gap, "")
    is_list = "," in gap or (gap.isspace() and len(joined) == 3 and not joined.isascii())  # "а я в" is Russian
    return match[0] if is_list or joined.isdigit() else joined

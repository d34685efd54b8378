"""One character at a time: invisible ones go, and styled, accented or borrowed ones become the letters they show."""

import re
import unicodedata
from functools import lru_cache

import disarm

_BLANKS = "\u115f\u1160\u3164\uffa0\u2800"  # letters and symbols that draw nothing
_DECORATIONS = re.compile(  # accents, strike-through, keycaps, variation selectors, optional Hebrew and Arabic vowels
    "[\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u0640\u064b-\u065f\u17b4\u17b5\u180b-\u180f\u1ab0-\u1aff\u1dc0-\u1dff"
    "\u20d0-\u20ff\ufe00-\ufe0f\ufe20-\ufe2f\U0001f3fb-\U0001f3ff\U000e0100-\U000e01ef]"
)
_DRAWN_LETTER = re.compile(
    r"(?:LATIN (?:CAPITAL |SMALL )?LETTER (?:SMALL CAPITAL |DOTLESS |SCRIPT )?|REGIONAL INDICATOR SYMBOL LETTER )"
    r"([A-Z])(?: WITH .*)?$"
)
_BORROWED_SCRIPTS = ("LATIN", "CHEROKEE", "LISU", "CANADIAN", "COPTIC", "CARIAN", "LYCIAN", "OLD ITALIC", "DESERET")
_PUNCTUATION = dict(zip("‘’‚‛´“”„«»‐‑‒–—―−。․·•∙⁄∕∶⭕❌➕", "'''''\"\"\"\"\"-------..***//:Ox+", strict=True))
_HAN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0002ee5f\U00030000-\U000323af]+")  # more than a cache holds
_PLAIN = bytes(range(32, 127)) + b"\t\n\r"
_FEW = 8
_LONGEST_LIGATURE = 4


def plain_letters(text: str) -> str:
    """Keeps case, and the letters of living scripts as they are."""
    if text.isascii() and text.isprintable():
        return text
    unusual = unusual_letters(_HAN.sub("", text))
    if not unusual:
        return text
    if any(map(_may_combine, unusual)):
        text = disarm.normalize(text, form="NFC")  # unicodedata is quadratic in a run of combining marks
        unusual = unusual_letters(_HAN.sub("", text))
    changes = {char: plain for char in unusual if (plain := _plain_letter(char)) != char}
    if len(changes) > _FEW:
        return text.translate(str.maketrans(changes))
    for char, plain in changes.items():
        text = text.replace(char, plain)
    return text


def compatible(text: str) -> str:
    """NFKC in linear time, without the two signs that it would spell out as whole phrases."""
    return text if text.isascii() else disarm.normalize(text.replace("\ufdfa", " ").replace("\ufdfb", " "), form="NFKC")


def unusual_letters(text: str) -> set[str]:
    """The characters that are not printable ASCII."""
    return set(text.encode(errors="surrogatepass").translate(None, _PLAIN).decode(errors="surrogatepass"))


@lru_cache(maxsize=1 << 14)
def _may_combine(char: str) -> bool:
    return unicodedata.category(char).startswith("M") or "\u1100" <= char <= "\u11ff"  # marks and Hangul's parts


@lru_cache(maxsize=1 << 14)
def _plain_letter(char: str) -> str:
    category = unicodedata.category(char)
    if char.isspace():
        return " "
    if category in ("Cc", "Cf", "Cs", "Co") or char in _BLANKS or _DECORATIONS.match(char):
        return ""
    if char in _PUNCTUATION:
        return _PUNCTUATION[char]
    if (digit := unicodedata.digit(char, None)) is not None:
        return str(digit)
    name = unicodedata.name(char, "")
    if drawn := _DRAWN_LETTER.search(name):
        return drawn[1] if char.isupper() else drawn[1].lower()
    parts = unicodedata.normalize("NFKC", char)
    if parts != char and len(parts) <= _LONGEST_LIGATURE and char not in "™№":
        return "".join(part if part.isascii() else _plain_letter(part) for part in parts)
    if name.startswith("GREEK") or char in "ёЁ":
        return unicodedata.normalize("NFD", char)[0]
    if name.startswith(_BORROWED_SCRIPTS) and (twin := disarm.normalize_confusables(char)).isascii():
        return twin
    return char

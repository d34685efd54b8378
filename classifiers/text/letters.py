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
_NOT_PLAIN = re.compile(r"[^\t\n\r -~]+")
_LONGEST_CACHED = 32


def plain_letters(text: str) -> str:
    """Keeps case, and the letters of living scripts as they are."""
    if not text.isascii():
        text = disarm.normalize(text, form="NFC")  # unicodedata is quadratic in a run of combining marks
    elif text.isprintable():
        return text
    return _NOT_PLAIN.sub(_plain_match, text)


def _plain_match(match: re.Match[str]) -> str:
    run = match[0]
    return _plain_short_run(run) if len(run) <= _LONGEST_CACHED else "".join(map(_plain_letter, run))


@lru_cache(maxsize=1 << 14)
def _plain_short_run(run: str) -> str:
    return "".join(map(_plain_letter, run))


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
    if char not in "™№" and (compatible := unicodedata.normalize("NFKC", char)) != char:
        return "".join(part if part.isascii() else _plain_letter(part) for part in compatible)
    if name.startswith("GREEK") or char in "ёЁ":
        return unicodedata.normalize("NFD", char)[0]
    if name.startswith(_BORROWED_SCRIPTS) and (twin := disarm.normalize_confusables(char)).isascii():
        return twin
    return char

"""Gambling sites advertise with no link: they name themselves, and disguise the name to get it past word lists."""

import re

from chaffwall.classifiers.text import cues
from chaffwall.classifiers.text.address_words import VICES, address_words
from chaffwall.classifiers.text.disguises.letters import plain_letters
from chaffwall.classifiers.text.reading import Reading

_LUCKY_NAME = re.compile(r"(?<![a-z0-9@])[a-z]{3,14}(?:88|77|99|168|138|303|toto|togel)[789]?(?![a-z0-9@])")
_LOTTERY = re.compile(r"4d(?<=[a-z]{3}4d)(?![a-z0-9])")  # which folding would read as "ad"
_SPACED_LOTTERY = re.compile(r"[a-z] 4d\b")
_SITE_NAME = re.compile(r"[a-z][a-z0-9]*[a-z](?:\d{2,4}|win|hoki|jitu)|.+toto.*")
_MOST_DISGUISED, _SHORTEST_NAME, _MOST_WORDS = 3, 3, 80


def brand_cues(reading: Reading, found: int) -> int:
    """`found` has the cues of its wording."""
    prose, plain = reading.prose, reading.plain
    may_be_lucky = found & cues.NUMBERED_WORD or "toto" in prose or "togel" in prose
    is_lottery = "ad" in prose and len(reading.tokens) <= _MOST_WORDS and _LOTTERY.search(plain_letters(plain).lower())
    names = _disguised_words(reading) if found & cues.DISGUISES else ()
    if names and (is_lottery or any(map(_is_like_a_site, names)) or _SPACED_LOTTERY.search(prose)):
        return cues.BRAND | cues.DISGUISED_BRAND
    if found & cues.DISGUISE and any(name.upper() in plain_letters(plain) for name in names):
        return cues.BRAND  # or else a word that is shouted
    return cues.BRAND * bool(is_lottery or (may_be_lucky and _LUCKY_NAME.search(prose)))


def _is_like_a_site(name: str) -> bool:
    """Any other word may be styled for emphasis, and a plain "casino" is for the words' detectors to judge."""
    is_compound = any(word.subject in VICES and len(word.word) < len(name) - 1 for word in address_words(name))
    return is_compound or _SITE_NAME.fullmatch(name) is not None


def _disguised_words(reading: Reading) -> set[str]:
    """The few that are, among plain ones. Styling a whole text is only a fashion."""
    written, tokens = reading.plain.casefold(), set(reading.tokens[:_MOST_WORDS])
    disguised = {token for token in tokens if token.isascii() and token not in written}
    names = {token for token in disguised if len(token) >= _SHORTEST_NAME}
    return names if len(names) <= _MOST_DISGUISED and 2 * len(disguised) <= len(tokens) else set()

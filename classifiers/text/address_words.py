"""What an address or a name stands for, from the words in it, even where they are run together."""

import re
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain
from typing import NamedTuple

VICES = frozenset({"gambling", "pills", "adult content"})
SELLING, PERSONAL = "selling", "personal"

_RUN = re.compile(r"[^\W\d_]+")
_FOUND_ANYWHERE = 5  # letters; shorter words turn up by chance inside others
_KEY = 2


class AddressWord(NamedTuple):
    word: str
    subject: str
    is_whole: bool = False  # it counts only as a run of letters by itself


def address_words(folded: str) -> tuple[AddressWord, ...]:
    """From left to right, the longest word first."""
    return tuple(chain.from_iterable(map(_words_in, _RUN.findall(folded))))


def advertises_vice(folded: str, by_chance: frozenset[AddressWord] = frozenset()) -> bool:
    return any(word.subject in VICES and word not in by_chance for word in address_words(folded))


def chance_words(name: list[str]) -> frozenset[AddressWord]:
    """Those that appear only from the middle of a word when a name is run together, as in Olivia Graham."""
    if len(name) < 2 or not (joined := address_words("".join(name))):
        return frozenset()
    tails = ["".join(name[start:]) for start in range(len(name))]
    across = set(joined) - set(address_words(" ".join(name)))
    return frozenset(found for found in across if not any(tail.startswith(found.word) for tail in tails))


@lru_cache(maxsize=1 << 12)
def _words_in(run: str) -> list[AddressWord]:
    known, found, place = _by_opening(), [], 0
    while place < len(run) - 1:
        for entry in known.get(run[place : place + _KEY], ()):
            if run.startswith(entry.word, place) and _stands(entry, run, place):
                place += len(entry.word) - 1
                found += [entry] if entry.subject else []
                break
        place += 1
    return found


def _stands(entry: AddressWord, run: str, place: int) -> bool:
    if entry.is_whole:
        return run == entry.word
    is_at_an_end = place in (0, len(run) - len(entry.word))
    return is_at_an_end or len(entry.word) >= _FOUND_ANYWHERE or not entry.word.isascii()


@cache
def _by_opening() -> dict[str, list[AddressWord]]:
    entries, subject = [], ""
    for line in files(__package__).joinpath("address_words.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            subject = line.strip("[]")
        elif not line.startswith("#"):
            entries += [AddressWord(word.rstrip("."), subject, word.endswith(".")) for word in line.split()]
    known: dict[str, list[AddressWord]] = {}
    for entry in sorted(entries, key=lambda entry: -len(entry.word)):
        known.setdefault(entry.word[:_KEY], []).append(entry)
    return known

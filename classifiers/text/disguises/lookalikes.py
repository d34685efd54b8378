"""Words that borrow letters from a sister alphabet, put back into one.

Folding every Cyrillic or Greek letter towards Latin would garble honest Russian and Greek, and would miss Latin letters
hidden in Russian words. So each word goes to the alphabet that its other letters, or else the text, is written in.
"""

import re
from functools import lru_cache
from itertools import repeat

import disarm

# Letters that cannot be told from Latin ones, then letters that only resemble them.
_TWINS = {
    "cyrillic": ("аеорсухіѕјԁһӏԛԝѵүАВЕКМНОРСТХУІЅЈԚԜҮӀ", "aeopcyxisjdhlqwvyABEKMHOPCTXYISJQWYI"),
    "greek": ("οϲϳΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ocjABEZHIKMNOPTYX"),
    "armenian": ("օոսհցզՕՍՏ", "onuhgqOUS"),
}
_COUSINS = {
    "cyrillic": ("кмтпигьвншяєѡ", "kmtnurbbhwrew"),
    "greek": ("αικνρυχετγηωβσςμ", "aikvpuxetynwbocu"),
    "armenian": ("", ""),
}
_RARE = "ѕјԁһӏԛԝѵүЅЈԚԜҮӀіІϲϳ"  # never the target of a fold, since most writers of the script do not use them
_LETTERS = {"latin": "A-Za-z", "cyrillic": "\u0400-\u052f", "greek": "\u0370-\u03ff", "armenian": "\u0531-\u0587"}
_SISTERS = "".join(letters for script, letters in _LETTERS.items() if script != "latin")
_SISTER = re.compile(f"[{_SISTERS}]")
_NOT_JUST_RUSSIAN = re.compile("[A-Za-z\u0370-\u040f\u0450-\u0587]")
_WORD = re.compile(f"([A-Za-z{_SISTERS}]{{1,40}})")
_OF_SCRIPT = {script: re.compile(f"[{letters}]") for script, letters in _LETTERS.items()}
_PAIRS = {script: [*zip(*_TWINS[script], strict=True), *zip(*_COUSINS[script], strict=True)] for script in _TWINS}
_TO_LATIN = {ord(letter): latin for pairs in _PAIRS.values() for letter, latin in pairs}
_FROM_LATIN = {
    script: {ord(latin): letter for letter, latin in reversed(pairs) if letter not in _RARE}
    for script, pairs in _PAIRS.items()
}
_FROM_LATIN["cyrillic"] |= zip(map(ord, "iαοκρχπτγλφδεΑΒΕΗΚΜΟΡΤΧΠΓΛΦΔ"), "іаокрхптулфдеАВЕНКМОРТХПГЛФД", strict=True)
_ALL_TWINS = frozenset("".join(letters for letters, _ in _TWINS.values()))
_LATIN_TWINS = frozenset("aeopcyxABEKMHOPCTXY")


def one_alphabet(text: str) -> str:
    if text.isascii() or not _SISTER.search(text) or not _NOT_JUST_RUSSIAN.search(text):
        return text
    pieces = _WORD.split(text)
    words = pieces[1::2]
    scripts = list(map(_own_script, words))
    main = max(_LETTERS, key=scripts.count) if any(scripts) else None
    pieces[1::2] = map(_restore, words, repeat(main))
    return "".join(pieces)


@lru_cache(maxsize=1 << 15)
def _own_script(word: str) -> str | None:
    """The alphabet that the word's unmistakable letters belong to."""
    present = {script: letters for script, pattern in _OF_SCRIPT.items() if (letters := pattern.findall(word))}
    if len(present) == 1:
        return None if set(word) <= _ALL_TWINS or set(word) <= _LATIN_TWINS else next(iter(present))
    misfits = {script: sum(not _OF_SCRIPT[script].match(char) for char in _into(word, script)) for script in present}
    best, second = sorted(misfits, key=misfits.__getitem__)[:2]
    return best if misfits[best] < misfits[second] else None


@lru_cache(maxsize=1 << 15)
def _restore(word: str, main: str | None) -> str:
    script = _own_script(word)
    if script is None:
        if word.isascii() and len(word) > 2:  # "copy" or "exe" in a Russian sentence
            return word
        mixed = sum(bool(pattern.search(word)) for pattern in _OF_SCRIPT.values()) > 1
        script = main or ("latin" if mixed or any(char in _RARE for char in word) else None)
    if script is None:
        return word
    restored = _into(word, script)
    return disarm.normalize_confusables(restored) if script == "latin" else restored


def _into(word: str, script: str) -> str:
    if script == "latin":
        return word.translate(_TO_LATIN)
    return word.translate(_FROM_LATIN[script])

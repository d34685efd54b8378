"""What an author's name gives away."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files

from chaffwall.classifiers.text import cues
from chaffwall.classifiers.text.disguises.folding import fold
from chaffwall.classifiers.text.robot_cues import is_pitch, is_probe, is_random
from chaffwall.classifiers.text.words import split_words

LONGEST_NAME = 100

# Two closing capitals alone are someone's initials or country.
_GENERATED = re.compile(r"[A-Z][a-z]{2,}(?!Mc)(?:[A-Z][a-z][A-Z]|[A-Z]{2}[a-z])|[a-z]*[b-df-hj-np-tv-xz]{6}[a-z]*")
_NAMES = {
    key: "|".join(names.split())
    for key, names in tomllib.loads(files(__package__).joinpath("person_names.toml").read_text("utf-8")).items()
}
_GIVEN_NAME_AND_SYLLABLE = re.compile(
    f"(?!(?:{_NAMES['longer']})$)(?:{_NAMES['given']})"
    f"(?!(?i:son|topher|{_NAMES['surnames']})$|[a-z]+[A-Z][a-z]{{2,}}$)[A-Za-z]{{3,5}}"  # the last is as in EricaLong
)
_ADDRESS = re.compile(r"https?:|www\.|\.(?:com|net|org|ru|info|xyz)\b")
_WITH_BLOG = re.compile(r"\w+(?: [\w.]+)?(?: ?[@|] ?| (?:at|from|[-–/~]) | \()\w")
_PARTICLES = frozenset({"van", "von", "der", "den", "de", "del", "della", "di", "da", "dos", "la", "le", "bin"})
_SHAPES = [(re.compile(letters), sign) for letters, sign in (("[a-z]+", "a"), ("[A-Z]", "A"), (r"\d+", "9"))]
_OTHER_LETTERS = re.compile(r"[^\0-\x7f]+")


@lru_cache(maxsize=1 << 12)
def name_cues(name: str) -> int:
    parts = name.split()
    if is_pitch(name):
        return cues.NAME_PITCH
    if is_probe(name):
        return cues.PROBE
    if len(parts) > 1 and _WITH_BLOG.match(name):
        return cues.BLOGGER_NAME
    if "." in name and _ADDRESS.search(name.lower()):
        return cues.ADDRESS_NAME
    if parts and all(map(is_random, parts)):
        return cues.RANDOM_NAME
    if len(parts) == 1:
        if _GENERATED.fullmatch(parts[0]) or _GIVEN_NAME_AND_SYLLABLE.fullmatch(parts[0]):
            return cues.GENERATED_NAME
        return cues.RUN_ON_NAME * (len(parts[0]) > 13 and name.isascii() and "@" not in name)
    parts = [part for part in parts if part not in _PARTICLES and len(part.strip(".")) > 1]
    return cues.KEYWORD_NAME * (len(parts) > 4 or (len(parts) > 2 and any(part.islower() for part in parts)))


@lru_cache(maxsize=1 << 12)
def name_words(name: str) -> list[str]:
    return split_words(fold(name))


def name_shape(name: str) -> str:
    """As "Aa_Aa" for Ann Lee, and "aAa9" for annLee77."""
    for letters, sign in _SHAPES:
        name = letters.sub(sign, name)
    return _OTHER_LETTERS.sub("a", name).replace(" ", "_")[:12]

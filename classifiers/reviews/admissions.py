"""Reviews that give themselves away: a reward for a rating, a maker's own staff, a chatbot's leftovers.

The phrases are in `admissions.toml`, which says what each list means. An openly disclosed free sample is none of
these, and neither is a reviewer's complaint of having been offered a reward.
"""

import re
import tomllib
from functools import cache
from importlib.resources import files
from itertools import islice

from chaffwall.classifiers.ratings import star_of
from chaffwall.classifiers.text.disguises.letters import plain_letters

_REASONS = {
    "for_praise": "It speaks of a reward for a good rating",
    "paid": "Its author says that it was paid for",
    "staff": "Its author says that they work for the maker or the seller",
    "chatbot": "It has a chatbot's leftovers",
}
_REACH = 90  # characters from a cue to the ends of its phrase, and from a reward to what it is for
_SENTENCE_END = re.compile(r"[.!?\n](?!\d)")
_MOST_MATCHES = 20
_LONGEST_QUOTE = 100


def admission(prose: str, rating: float | None) -> str | None:
    """The reason for holding a review with this folded text, if there is one."""
    near: dict[str, tuple[int, int]] = {}
    for cue, language in [pair for pair in _cues() if pair[0] in prose]:
        start, end = near.get(language, (len(prose), 0))
        near[language] = min(start, prose.find(cue) - _REACH), max(end, prose.rfind(cue) + _REACH)
    for language, (start, end) in near.items():
        phrases = _phrases(language)
        for kind, reason in _REASONS.items():
            if kind == "for_praise" and 0 < star_of(rating) < 5:
                continue  # whoever gives fewer stars has not taken the offer
            for found in islice(phrases[kind].finditer(prose, max(start, 0), end), _MOST_MATCHES):
                if (words := _admitted(prose, found, kind, phrases)) and not phrases["protest"].search(prose):
                    return f"{reason}: “{words[:_LONGEST_QUOTE].strip()}”"
    return None


def _admitted(prose: str, found: re.Match[str], kind: str, phrases: dict[str, re.Pattern[str]]) -> str | None:
    start, end = found.span()
    if kind == "for_praise":
        before = _SENTENCE_END.split(prose[max(start - _REACH, 0) : start])[-1]
        after = _SENTENCE_END.split(prose[end : end + _REACH])[0]
        reward = phrases["reward"].search(prose, start - len(before), end + len(after))
        if reward is None:
            return None
        start, end = min(start, reward.start()), max(end, reward.end())
    clause = re.split(r"[.!?\n,;:]", prose[max(start - _REACH // 3, 0) : start])[-1]
    is_quoted = clause.rstrip().endswith(('"', " '", "「"))
    return None if is_quoted or phrases["denial"].search(clause + prose[start:end]) else prose[start:end]


@cache
def _languages() -> dict[str, dict[str, list[str]]]:
    """Written with their accents, which folding takes off a text."""
    lists = tomllib.loads(files(__package__).joinpath("admissions.toml").read_text(encoding="utf-8"))
    return {
        language: {kind: [plain_letters(phrase) for phrase in phrases] for kind, phrases in kinds.items()}
        for language, kinds in lists.items()
    }


@cache
def _cues() -> list[tuple[str, str]]:
    return [(cue, language) for language, kinds in _languages().items() for cue in kinds["cues"]]


@cache
def _phrases(language: str) -> dict[str, re.Pattern[str]]:
    kinds = _languages()[language]
    return {kind: re.compile("|".join(kinds[kind]).replace("~", r"[^.!?\n]")) for kind in kinds if kind != "cues"}

"""What only robots post: random letters, a scanner's probes, floods of mentions, and a pitch in place of a name."""

import re

from chaffwall.classifiers.text import cues
from chaffwall.classifiers.text.reading import Reading

_LONGEST_PROBE = 300
_PROBE = re.compile(
    r"""[\w@.+-]{0,40}(?:
        [\s'"`)]{1,6}(?:or|and|xor|union|rlike|order\ by|waitfor|procedure)\b.{0,200}?
            (?:\d\s?[=<>]\s?[\d(]|['"]\s?=\s?['"]|\bselect\b.+[(,]|sleep\s?\(|\bdelay\ '|--\s*-?$|\#$)
        | ['"`)]{0,4}\s?(?:;|\|\|?|&&?|[*+])\s?\(?(?:select|waitfor|drop\ table|exec|sleep|dbms_|nslookup|ping\ -|cat\ /
            |print\(|echo\ \w+[$|]|response\.write)
        | \(?select\s?[(\d].{0,80}(?:sleep|from\ dual)|if\(now\(\)
        | [/\\]?(?:\.\.(?:[/\\]|%2f|%5c)){2}|(?:file://)?/etc/(?:passwd|shells)|c:[/\\]windows[/\\]win\.ini
        | ['"()&%\s]{0,8}/?>?(?:<\w+>)?<(?:script|svg|img|iframe|body)\b.{0,120}(?:alert|prompt|confirm|\w{4}\(\d{4})
        | \$\{(?:jndi|@|\d+[*+]\d)|\{\{\s?\d+\s?\*\s?\d|\$\((?:nslookup|curl|sleep)|<!--\#exec|<\?php\ (?:echo|print)
    )""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_PROBE_SIGN = re.compile(r"""[=(/\\<{#%;|]|--|delay '""")
_SENTENCE = re.compile(r"(?<!\S)(?:(?!(?:select|from|and|or|where|union|all|null|order|by)\b)[a-z']+[,.?]?(?:\s|$)){3}")
_LETTERS = re.compile(r"[A-Za-z]{8,60}")
_SYLLABLES = re.compile(r"[A-Z]?[b-df-hj-np-tv-xz]{0,3}(?:[aeiouy]{1,3}[b-df-hj-np-tv-xz]{0,4})+")
_CASE_CHANGE = re.compile(r"[a-z](?=[A-Z])|(?<=[A-Z])[A-Z](?=[a-z])")
_CONSONANT_RUN = re.compile(r"[b-df-hj-np-tv-xz]{7}")
_WORD_LIKE_SHARE = 0.7
_MENTION = re.compile(r"(?<!\w)@[\w.-]++(?:@[\w.-]++)?")
_FLOOD = 5
_ADDRESS = re.compile(r"https?:|www\.|\w\.[a-z]{2,}/\w")
_BARE_ADDRESS = re.compile(r"\w\.[a-z]{2,}\b")
_LURE = re.compile(
    r"[$€£₽]\s?\d|\d\s?(?:[$€£₽]|(?:btc|usdt?|eur|руб)\b)|\d(?:[ ().-]{0,2}\d){9}|->|=>|>>"
    r"|\b(?:click|claim|collect|you (?:have )?won|prize|bonus|withdraw|waiting for you)\b"
)
_PITCH_WORDS = 4


def robot_cues(source: str, reading: Reading, name: str) -> int:
    found = 0
    if len(source) <= _LONGEST_PROBE:
        found |= cues.PROBE * is_probe(source)
        if 0 < len(reading.tokens) <= 3 and all(map(is_random, words := reading.plain.split())):
            # A lone identifier may be an answer, unless its author's name is noise too.
            found |= cues.RANDOM_TEXT * (len(words) > 1 or len(words[0]) > 11 or is_random(name))
    if reading.plain.count("@") >= _FLOOD:
        rest, mentions = _MENTION.subn("", reading.plain)
        found |= cues.MENTION_FLOOD * (mentions >= _FLOOD and 2 * len(rest.split()) < mentions)
    return found


def is_probe(text: str) -> bool:
    """It opens as an injection does, and says nothing else: someone who asks about one writes a sentence too."""
    return bool(_PROBE_SIGN.search(text) and _PROBE.match(text.strip()) and not _SENTENCE.search(text))


def is_random(word: str) -> bool:
    """Capitals strewn among letters that form no syllables, unlike in McAllister or getElementById."""
    if not _LETTERS.fullmatch(word):
        return False
    if word[1:].islower():
        return _CONSONANT_RUN.search(word.lower()) is not None and len(set(word)) > len(word) // 2
    word_like = sum(len(part) for part in _SYLLABLES.findall(word) if len(part) > 2)
    return len(_CASE_CHANGE.findall(word)) >= 3 and word_like < _WORD_LIKE_SHARE * len(word)


def is_pitch(name: str) -> bool:
    """Forms echo a name in the mail that they send, so robots put their whole message there."""
    if len(name.split()) < _PITCH_WORDS:
        return False
    name = name.casefold()
    return bool(_ADDRESS.search(name)) or len(_LURE.findall(name)) + bool(_BARE_ADDRESS.search(name)) > 1

"""What only robots post: random letters, a scanner's probes, floods of mentions, and a pitch in place of a name."""

import re
from urllib.parse import unquote

from chaffwall.classifiers.text import cues
from chaffwall.classifiers.text.links import take_written_links
from chaffwall.classifiers.text.reading import Reading
from chaffwall.classifiers.text.words import count_words, split_words

_LONGEST_PROBE = 300
_CLAUSE = r"(?:or|and|xor|union|rlike|order\ by|waitfor|procedure)\b.{0,200}?"
_SELECT = r"select(?:\(|\ (?:[\d*@]|null|case\ |\w+\())"
# "Or", "and" and "select" are everyday words, so more must follow them where no quote or bracket is broken out of.
_PROBE = re.compile(
    rf"""[\w@.+-]{{0,40}}(?:
        \s?['"`)][\s'"`)]{{0,5}}
            (?:{_CLAUSE}(?:\d\s?[=<>]\s?[\d(]|['"]\s?=\s?['"]|\bselect\b.+[(,]|--\s*-?$|\#$)|--\s*-?$)
        | [\s'"`)]{{1,6}}{_CLAUSE}(?:
            \b(?P<twice>\d+)\s?=\s?(?P=twice)\b|\b1=[02]\b|\d{{3}}=[\d(]|\d[=<>]\(|\(select\b|\b{_SELECT}|sleep\(\d
            |\bdelay\ '|(?:\d|\d\)|null)(?:\s?--\s*-?|\#)$)
        | ['"`)]{{0,4}}\s?(?:;|\|\|?|&&?|[*+])\s?\(?(?:{_SELECT}|waitfor|drop\ table|exec\ (?:master|[xs]p_)|dbms_
            |sleep[\ (]\d++(?!\ ?\w)|nslookup|ping\ -|cat\ /|print\((?:md5|\d)|echo\ \w+[$|]|response\.write)"""
    r"""
        | \(?select\s?[(\d].{0,80}(?:sleep|from\ dual)|if\(now\(\)
        | [/\\]?(?:\.\.[/\\]){2,}+(?:(?<=(?:\.\..){4})|etc/|proc/|windows|web-inf|boot\.ini)
        | (?:file://)?/etc/(?:passwd|shells)|c:[/\\]windows[/\\]win\.ini
        | ['"()&%\s]{0,8}/?>?(?:<\w+>)?<(?:script|svg|img|iframe|body)\b.{0,120}(?:alert|prompt|confirm|\w{4}\(\d{4})
        | \$\{(?:jndi|@|\d+[*+]\d)|\{\{\s?\d+\s?\*\s?\d|\$\((?:nslookup|curl|sleep)|<!--\#exec
        | <\?php\ (?:echo|print)[\ (]+(?:md5|\d)
    )""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_PROBE_SIGN = re.compile(r"""[=(/\\<{#%;|]|--|delay '""")
_SENTENCE = re.compile(r"(?<!\S)(?:(?!(?:select|from|and|or|where|union|all|null|order|by)\b)[a-z']+[,.?]?(?:\s|$)){3}")
_LETTERS = re.compile(r"[A-Za-z]{8,60}")
_SYLLABLES = re.compile(r"[A-Z]?[b-df-hj-np-tv-xz]{0,3}(?:[aeiouy]{1,3}[b-df-hj-np-tv-xz]{0,4})+")
_CASE_CHANGE = re.compile(r"[a-z](?=[A-Z])|(?<=[A-Z])[A-Z](?=[a-z])")
_CONSONANT_RUN = re.compile(r"[b-df-hj-np-tv-xz]{7}")
_ONE_SOUND = re.compile("s?ch")  # German runs words together, as in Herbstschmuck
_CODE = re.compile(r"[A-Za-z\d]{8,60}\.?")
_WORD_LIKE_SHARE = 0.7
_MENTION = re.compile(r"(?<!\w)@[\w.-]++(?:@[\w.-]++)?")
_FLOOD, _MORE_THAN_FRIENDS = 5, 10
_PAGE = re.compile(r"\w\.(?!js/)[a-z]{2,}/\w")
_ADDRESS = re.compile(rf"https?:|www\.|{_PAGE.pattern}")
_BARE_ADDRESS = re.compile(r"\w\.[a-z]{2,}\b")
_LURE = re.compile(
    r"[$€£₽]\s?\d|\d\s?(?:[$€£₽]|(?:btc|usdt?|eur|руб)\b)|->|=>|>>"
    r"|\b(?:click|claim|collect|you (?:have )?won|prize|bonus|withdraw|waiting for you)\b"
)
_PHONE = re.compile(r"\d(?:[ ().-]{0,2}\d){9}")
_PITCH_WORDS, _SIGNATURE_WORDS = 4, 7
_SIGNATURE = re.compile(r"(?:[A-Z][\w.'-]*+ ){0,2}[A-Z][\w.'-]*+(?:, | [@|(–/-]| (?:at|from|of) )")


def robot_cues(source: str, reading: Reading, name: str) -> int:
    found = 0
    if len(source) <= _LONGEST_PROBE:
        found |= cues.PROBE * is_probe(source)
        if 0 < len(reading.tokens) <= 3:
            found |= cues.RANDOM_TEXT * _is_noise(reading.plain.split(), name)
    if reading.plain.count("@") >= _FLOOD:
        found |= cues.MENTION_FLOOD * _is_flood(reading)
    return found


def _is_noise(words: list[str], name: str) -> bool:
    """A lone identifier may be an answer, unless its author's name is noise too."""
    if all(map(is_random, words)):
        return len(words) > 1 or len(words[0]) > 11 or _is_jumbled(name)
    return is_random(name) and all(map(_is_jumbled, words))


def _is_flood(reading: Reading) -> bool:
    """A word to a handful of friends is none, unless it leads them somewhere."""
    rest, mentions = _MENTION.subn("", take_written_links(reading.plain, []).casefold())
    if mentions < _FLOOD:
        return False
    words = count_words(rest, [word for word in split_words(rest) if word[0].isalnum()])
    is_broadcast = not words or bool(reading.links) or mentions >= _MORE_THAN_FRIENDS
    return 2 * words < mentions and is_broadcast


def is_probe(text: str) -> bool:
    """It opens as an injection does, and says nothing else: someone who asks about one writes a sentence too."""
    if not _PROBE_SIGN.search(text):
        return False
    text = unquote(text).strip()
    return bool(_PROBE.match(text) and not _SENTENCE.search(text))


def is_random(word: str) -> bool:
    """Capitals strewn among letters that form no syllables, unlike in McAllister or getElementById."""
    if not _LETTERS.fullmatch(word):
        return False
    if word[1:].islower():
        return _is_unpronounceable(word)
    word_like = sum(len(part) for part in _SYLLABLES.findall(word) if len(part) > 2)
    return len(_CASE_CHANGE.findall(word)) >= 3 and word_like < _WORD_LIKE_SHARE * len(word)


def _is_jumbled(word: str) -> bool:
    """Less than `is_random` asks, for the second of two fields."""
    return bool(_CODE.fullmatch(word)) and (len(_CASE_CHANGE.findall(word)) >= 3 or _is_unpronounceable(word))


def _is_unpronounceable(word: str) -> bool:
    return bool(_CONSONANT_RUN.search(_ONE_SOUND.sub("c", word.lower()))) and len(set(word)) > len(word) // 2


def is_pitch(name: str) -> bool:
    """Forms echo a name in the mail that they send, so robots put their whole message there."""
    if len(name.split()) < _PITCH_WORDS:
        return False
    folded = name.casefold()
    lures = len(_LURE.findall(folded))
    is_signature = len(name.split()) <= _SIGNATURE_WORDS and _SIGNATURE.match(name)  # "Jane Lee, www.leeandco.example"
    if is_signature and not (lures or _PAGE.search(folded)):
        return False
    return bool(_ADDRESS.search(folded)) or lures + len(_PHONE.findall(folded)) + bool(_BARE_ADDRESS.search(folded)) > 1

"""The cues of one submission."""

import re
from functools import lru_cache

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text import cues
from chaffwall.classifiers.text.brand_cues import brand_cues
from chaffwall.classifiers.text.destination import Destination
from chaffwall.classifiers.text.disguises.folding import fold
from chaffwall.classifiers.text.disguises.letters import unusual_letters
from chaffwall.classifiers.text.link_cues import is_keywords, is_keywords_to_front_page
from chaffwall.classifiers.text.links import Link
from chaffwall.classifiers.text.reading import Reading
from chaffwall.classifiers.text.robot_cues import robot_cues
from chaffwall.classifiers.text.words import COMMON_WORDS, hash_words, is_unspaced, split_words

_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")
_PHONE = re.compile(
    rb"\+ ?0(?:[ ().-]{0,2}0){8,13}(?!0)|(?<![\w./:#=-])(?:0{10,13}|\(?0{3}[ ).-]{1,2}0{3}[ .-]0{4})(?![\w/-])"
)
_MESSENGER = re.compile(
    r"(?:whats ?app?|telegram|wechat|viber|snapchat|\b(?:wa|tg|kik|vx|qq|zalo|line id)\b"
    r"|телеграм|\bтг\b|ватсап|微信|카톡|텔레)"
    r"[^@+\d\n]{0,20}(?:@\w{4}|\+ ?\d|\d[\d -]{6}|: ?[a-z]+[\d_])"
)
_LIKE_AN_ID = re.compile(rb"0(?:[0 -]{6}|(?<=[a-z_]0)0)")
_NUMBERED_WORD = re.compile(rb"00(?<=[a-z]{3}00)")
_EMAIL = re.compile(r"@(?<=\w@)[\w-]{1,63}\.[a-z]{2}")
_MONEY = re.compile(r"[$€£₽₹¥](?: ?\d|(?<=\d.)|(?<=\d .))")
_ROBOT_BREAK = re.compile(r"\n(?:(?<=[a-zI,] \r\n)|(?<=[a-zI,] \n))[a-z]")
_QUOTING_TAG = re.compile(r"<(?:pre|code|blockquote)\b")
_CALL = re.compile(r"\)(?:;|(?<=\w\(\)))")
_STYLED = re.compile(
    "[\U0001d400-\U0001d7ff\U0001f130-\U0001f189\u2460-\u24ff\u2776-\u2793\u1d00-\u1dbf\uff21-\uff3a\uff41-\uff5a]"
    "[ -/_|]{0,3}[^\0-\u024f]|\u20e3|[\u1400-\u167f][0-9]"
    "|[A-Za-z][\u0262-\u02af\u0305-\u058f\u13a0-\u167f\u1d00-\u1dbf\u200b-\u200f\u2060-\u2069\ua4d0-\ua4ff]"
    "|[\u0400-\u052f][A-Za-z\u0370-\u03ff]"
)
_TYPOGRAPHY = frozenset("‘’“”–—…\xa0")
_DIGIT_WORD = "zero|one|two|three|four|five|six|seven|eight|nine"
_CALL_ME = (
    r"(?:(?<!\S)(?<![\d)] )\+(?= ?\d)|(?:\b(?:plus|call|text|phone|tel|contact|reach|dial|ring|wa|hubungi|тел)\b"
    r"|whats ?app|telegram|звони|电话|微信)[^\d\n]{0,30}?)"
)
_OFFERED_NUMBER = re.compile(rf"{_CALL_ME}((?:(?:\d|{_DIGIT_WORD}|o(?![a-np-z]))(?:[^\w\n]|_){{0,4}}){{9,15}}+)")
_NEXT_DIGIT = rf"[^a-z0\n]{{0,12}}+(?:0|{_DIGIT_WORD}|o)"
_LONG_NUMBER = re.compile(rf"0(?:{_NEXT_DIGIT}){{5}}|zero{_NEXT_DIGIT}|five{_NEXT_DIGIT}|seven{_NEXT_DIGIT}".encode())
_ODD_IN_NUMBER = re.compile(r"[a-z].*\d|[a-z]{3}\W*[a-z]{3}|(?:(?<!\d)\d[^\w,]+){6}|(?:[^\d ()./,:+-]+\d+){2}")
_PASTIME = re.compile(
    r"\b(?:play(?:s|ing|ed)?\b(?! (?:a?round|with))|games?\b|gaming|unwind|relax\b|bored\b"
    r"|(?:pass|kill)(?:ing)? (?:the |some )?time|(?:spare|free|down) ?time|(?:a|my|between) breaks?\b)"
)
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_USUAL_IN_PRIVATE = cues.PHONE | cues.DISGUISED_PHONE | cues.MESSENGER | cues.EMAIL | cues.MONEY | cues.BRAND
_TOPICAL_WORDS, _PITCH_WORDS = 10, 25
_LONGEST_ASIDE = 150
_CONTEXT_READ = 3_000
_TITLE_WORDS = 12
_STEMS_SOUGHT = 100  # each costs a pass over the text, and a link's words may be the whole of it


def find_cues(item: Item, reading: Reading, destination: Destination) -> int:
    words = reading.words
    found = destination.cues | _wording_cues(item.content, reading)
    found |= robot_cues(item.content, reading, item.author_name)
    if words < 15:
        found |= cues.VERY_SHORT if words < 5 else cues.SHORT
    elif words > 60:
        found |= cues.VERY_LONG if words > 200 else cues.LONG
    if found & cues.LINK and words >= _TOPICAL_WORDS:
        found |= _relation_cues(destination.links, reading, item.context[:_CONTEXT_READ])
    if item.kind == "review":
        found |= cues.REVIEW_CONTACT * bool(found & cues.WAY_OUT) if found & cues.CONTACT else cues.PLAIN_REVIEW
    elif item.kind == "message":
        found &= ~_USUAL_IN_PRIVATE
    if item.context and words:
        title, page = _topic(item.context)
        shared = page.intersection(memoryview(reading.token_hashes).cast("I"))
        if shared:
            found |= cues.ON_TOPIC * (not title.isdisjoint(shared))
        elif len(page) > 1 and words >= _TOPICAL_WORDS:
            found |= cues.OFF_TOPIC
    return found


def _wording_cues(source: str, reading: Reading) -> int:
    prose, plain = reading.prose, reading.plain
    found = cues.QUESTION if "?" in prose else 0
    outline = prose.encode().translate(_DIGITS_AS_ZERO)
    digits = outline.count(b"0")
    if _LONG_NUMBER.search(outline):
        found |= cues.PHONE * bool(_PHONE.search(outline))
        if any(map(_ODD_IN_NUMBER.search, _OFFERED_NUMBER.findall(prose))):
            found |= cues.PHONE | cues.DISGUISED_PHONE
    if digits > 1 and _NUMBERED_WORD.search(outline):
        found |= cues.NUMBERED_WORD
    if "@" in prose:
        found |= cues.EMAIL * bool(_EMAIL.search(prose))
    if ("@" in prose or (digits > 1 and _LIKE_AN_ID.search(outline))) and _MESSENGER.search(prose):
        found |= cues.MESSENGER
    if digits > 1 and ("$" in prose or not prose.isascii()) and _MONEY.search(prose):
        found |= cues.MONEY
    if "\n" in source:
        found |= cues.ROBOT_BREAKS * bool(_ROBOT_BREAK.search(source))
        found |= cues.ROBOT_SPACING * (" \r\n \r\n" in source or " \n \n" in source)
    if prose.startswith(("[...]", "... [")):
        found |= cues.CLIPPED_QUOTE
    if "`" in source or (")" in prose and _CALL.search(prose)) or ("<" in source and _QUOTING_TAG.search(source)):
        found |= cues.CODE
    if not plain.isascii() and _is_disguised(plain):
        found |= cues.DISGUISE
    if reading.is_spelt_out:
        found |= cues.BROKEN_WORDS
    found |= brand_cues(reading, found)
    if plain.islower():
        found |= cues.LOWER_CASE
    elif reading.words > 3 and plain.isupper() and prose.isascii():
        found |= cues.SHOUTING
    return found | cues.UNFINISHED if prose[-1:].isalnum() else found


def _relation_cues(links: list[Link], reading: Reading, context: str) -> int:
    """Whether the words of its links come up in the rest of the text, or on the page."""
    page = fold(context)
    around = f"{reading.prose} {page}"
    for link in links[:3]:
        anchor = fold(link.text)
        address = fold(f"{link.domain.partition('.')[0]} {link.path[:100].replace('-', ' ')}")
        stems = [word[:5] for word in split_words(f"{address} {anchor}") if len(word) > 3 and word not in COMMON_WORDS]
        stems = list(dict.fromkeys(stems))[:_STEMS_SOUGHT]
        if any(around.count(stem) > anchor.count(stem) for stem in stems):
            # A short pitch is about its own link too.
            return cues.RELATED_LINK * (reading.words > _PITCH_WORDS or any(stem in page for stem in stems))
    found = cues.UNRELATED_LINK | cues.SLIPPED_LINK * any(map(is_keywords_to_front_page, links[:3]))
    return found | cues.GAME_ASIDE * (_is_aside_on_a_game(links[0], reading.prose) and not _PASTIME.search(page))


def _is_aside_on_a_game(link: Link, prose: str) -> bool:
    """Games' names say nothing of what they are. But of all the sentences, only the link's speaks of playing."""
    if not is_keywords(link):
        return False
    of_play = [sentence for sentence in _SENTENCE_END.split(prose[:_CONTEXT_READ]) if _PASTIME.search(sentence)]
    aside = of_play[0] if len(of_play) == 1 else ""
    return fold(link.text) in aside and len(aside) < min(_LONGEST_ASIDE, len(prose) / 2)


def _is_disguised(plain: str) -> bool:
    return not _TYPOGRAPHY.issuperset(unusual_letters(plain)) and _STYLED.search(plain) is not None


@lru_cache(maxsize=512)
def _topic(context: str) -> tuple[frozenset[int], frozenset[int]]:
    """The telling words of the page's title, taken to be its opening, and of the page."""
    words = [
        word
        for word in split_words(fold(context[:_CONTEXT_READ]))
        if (len(word) > 2 or is_unspaced(word)) and word not in COMMON_WORDS
    ]
    hashes = memoryview(hash_words(words)).cast("I")
    return frozenset(hashes[:_TITLE_WORDS]), frozenset(hashes)

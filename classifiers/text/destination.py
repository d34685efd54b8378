"""Where a submission leads its readers: its author's name and link, and the addresses in its text."""

import re
from functools import lru_cache
from typing import NamedTuple

from xxhash import xxh32_digest

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text import cues
from chaffwall.classifiers.text.address_words import (
    PERSONAL,
    SELLING,
    VICES,
    AddressWord,
    address_words,
    advertises_vice,
    chance_words,
)
from chaffwall.classifiers.text.disguises.folding import fold
from chaffwall.classifiers.text.link_cues import (
    author_link_cues,
    is_profile,
    is_reference,
    leaves_the_site,
    link_cues,
)
from chaffwall.classifiers.text.links import Link
from chaffwall.classifiers.text.name_cues import LONGEST_NAME, name_cues, name_shape, name_words
from chaffwall.classifiers.text.reading import Reading
from chaffwall.classifiers.text.robot_cues import is_random
from chaffwall.classifiers.text.words import hash_words, split_words

_MOST_LINKS = 12
_LUCKY_NUMBER = re.compile(r"[a-z]{2}-?(?:88|77|99|168|138|303|365|4d)[89]?(?![\d])")
_STREWN_DOTS = 3


class Destination(NamedTuple):
    links: list[Link]  # in the text, to other sites' pages
    cues: int
    tokens: bytes  # hashed
    text: str  # for n-grams
    advertised: AddressWord | None  # the most telling word in it
    domain: str = ""  # of its first link


class _Part(NamedTuple):
    tokens: bytes
    text: str
    words: tuple[AddressWord, ...]
    has_lucky_number: bool = False
    by_chance: frozenset[AddressWord] = frozenset()  # of a name: words that mean nothing in its own addresses either


def destination_of(item: Item, reading: Reading) -> Destination:
    name = item.author_name[:LONGEST_NAME]
    named = _of_name(name)
    found = name_cues(name) | _word_cues(named, cues.TRADE_NAME)
    if not (reading.links or reading.author_link or item.email):
        return Destination([], found, named.tokens, named.text, _most_telling([named]) if named.words else None)
    parts = [named]
    links = [
        link
        for link in reading.links
        if (link.style != "image" or advertises_vice(link.host)) and leaves_the_site(link, item)
    ]
    author_link = reading.author_link if reading.author_link and leaves_the_site(reading.author_link, item) else None
    if author_link:
        host, domain, path = author_link.host, author_link.domain, author_link.path[:100]
        if is_profile(author_link):
            parts.append(_of_name(path.rpartition("/")[2], named.by_chance))
        else:
            parts.append(_of_address(host, domain, path, "", named.by_chance))
        found |= author_link_cues(author_link, name) | _word_cues(parts[-1], cues.TRADE_AUTHOR_LINK)
        if found & (cues.TRADE_NAME | cues.TRADE_AUTHOR_LINK):
            found &= ~(cues.PERSONAL_AUTHOR_LINK | cues.BLOG_ADDRESS)
        if found & cues.TRADE_NAME:
            found |= cues.TRADE_AUTHOR_LINK
    if links:
        found |= link_cues(links, reading.words, name, author_link)
    for link in links[:_MOST_LINKS]:
        parts.append(_of_address(link.host, link.domain, link.path[:100], link.text[:100]))
        if is_reference(link):
            parts[-1] = parts[-1]._replace(words=())
        found |= _word_cues(parts[-1], cues.TRADE_LINK)
    if item.email:
        found |= _email_cues(item.email, named.by_chance)
    tokens, text = b"".join([part.tokens for part in parts]), " ".join([part.text for part in parts])
    first = next(filter(None, (author_link, *links)), None)
    return Destination(links, found, tokens, text, _most_telling(parts), first.domain if first else "")


def _part(
    words: list[str], telling: str, marks: str, by_chance: frozenset[AddressWord], has_lucky_number: bool = False
) -> _Part:
    known = tuple(word for word in address_words(telling) if word not in by_chance)
    hashes = hash_words(words) + b"".join(map(xxh32_digest, marks.encode().split()))
    for word, subject, _ in known:
        hashes += hash_words([word]) + xxh32_digest(f"subject:{subject}".encode())
    return _Part(hashes, " ".join(words), known, has_lucky_number, by_chance)


@lru_cache(maxsize=1 << 12)
def _of_name(name: str, by_chance: frozenset[AddressWord] = frozenset()) -> _Part:
    """A number in it is not taken for a lucky one: many people were born in 88."""
    words = name_words(name)
    telling = f"{' '.join(words)} {''.join(words)}" if len(words) > 1 else "".join(words)
    return _part(words, telling, f"shape:{name_shape(name)}" if name else "", by_chance | chance_words(words))


@lru_cache(maxsize=1 << 12)
def _of_address(host: str, domain: str, path: str, text: str, by_chance: frozenset[AddressWord] = frozenset()) -> _Part:
    """A path says what one page is about, so only the host and the link's own words say what the site sells."""
    site, _, ending = host.rpartition(".")
    words = split_words(fold(f"{site} {path.replace('-', ' ')} {text}"))
    telling = f"{site.replace('-', '')} {site if '-' in site else ''} {fold(text)}"
    return _part(
        words, telling, f"domain:{domain} ending:{ending}", by_chance, _LUCKY_NUMBER.search(telling) is not None
    )


def _word_cues(part: _Part, trade_cue: int) -> int:
    found = cues.BRAND * part.has_lucky_number
    for _, subject, _ in part.words:
        if subject == PERSONAL:
            found |= cues.BLOG_ADDRESS * (trade_cue != cues.TRADE_NAME)
        else:
            found |= cues.SELLING_ADDRESS if subject == SELLING else trade_cue | cues.VICE_ADDRESS * (subject in VICES)
    return found


def _most_telling(parts: list[_Part]) -> AddressWord | None:
    words = [word for part in parts for word in part.words if word.subject not in (PERSONAL, SELLING)]
    return max(words, key=lambda word: word.subject in VICES, default=None)


def _email_cues(address: str, by_chance: frozenset[AddressWord]) -> int:
    user, _, host = address.rpartition("@")
    advertises = advertises_vice(f"{user} {host}".lower(), by_chance)
    found = cues.DOTTED_EMAIL * (user.count(".") > _STREWN_DOTS) | cues.TRADE_EMAIL * advertises
    return found | cues.GENERATED_NAME * is_random(user)

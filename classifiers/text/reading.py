"""What is read from a submission once, for every detector to use."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from xxhash import xxh3_64_intdigest

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text.disguises.folding import fold, rejoin, settle
from chaffwall.classifiers.text.disguises.letters import plain_letters
from chaffwall.classifiers.text.disguises.lookalikes import one_alphabet
from chaffwall.classifiers.text.links import Link, parse_link, take_hidden_links, take_written_links
from chaffwall.classifiers.text.markup import Anchor, strip_markup, without_quotations
from chaffwall.classifiers.text.minhash import sketch
from chaffwall.classifiers.text.words import count_words, hash_words, split_words

log = logging.getLogger(__name__)

MOST_ITEMS = 256
SPACING = b" \t\r\n\\"
_MOST_CHARACTERS = 40_000
_GAPS_IN_INITIALS = 2  # "U.S.A."


@dataclass(slots=True)
class Reading:
    plain: str  # the visible text of the title and the content
    folded: str  # `fold(plain)`
    prose: str  # `folded` without its addresses
    tokens: list[str]  # the words of `prose`
    token_hashes: bytes  # four bytes a token
    words: int
    own_words: int  # without those that it quotes
    links: list[Link]
    author_link: Link | None
    fingerprint: int  # of the prose, the links and the author's link
    is_spelt_out: bool = False  # whether a word was broken up by spaces or signs
    signature: bytes = b""  # of its own words, if it has some beside those that it quotes
    bands: tuple[int, ...] = ()
    has_failed: bool = False  # so all but the fingerprint is that of an empty text


def read(items: Sequence[Item]) -> list[Reading]:
    """Never raises: a text that finds a fault in a reader must not stop the others, or its site's training."""
    try:
        return _read_together(items)
    except Exception:
        if len(items) == 1:
            log.exception("A text could not be read, so it counts as empty")
            return [failed_reading(items[0])]
    return [read([item])[0] for item in items]


def failed_reading(item: Item) -> Reading:
    fingerprint = _number_for(f"\0\0\0{item.title}\0{item.content}\0{item.author_url}".encode(errors="replace"))
    return replace(_read_together([Item()])[0], fingerprint=fingerprint, has_failed=True)


def _read_together(items: Sequence[Item]) -> list[Reading]:
    readings = [_read_one(item) for item in items]
    for part in slices(readings):
        sketches = sketch(list(map(_own_words, items[part], readings[part])))
        for reading, (signature, bands) in zip(readings[part], sketches, strict=True):
            reading.signature, reading.bands = signature, bands
    return readings


def slices(readings: Sequence[Reading]) -> Iterator[slice]:
    """Runs of readings whose arrays stay small enough for the processor's cache."""
    start = size = 0
    for end, reading in enumerate(readings, 1):
        size += len(reading.prose)
        if size >= _MOST_CHARACTERS or end - start == MOST_ITEMS or end == len(readings):
            yield slice(start, end)
            start, size = end, 0


def visible_text(item: Item) -> tuple[str, list[Anchor]]:
    plain, anchors = strip_markup(item.content)
    if item.title:  # apart, as pages show them: a tag that one opens and the other closes hides nothing
        title, in_title = strip_markup(item.title)
        plain, anchors = f"{title}\n{plain}".strip(), in_title + anchors
    return plain, anchors


def _own_words(item: Item, reading: Reading) -> bytes:
    unquoted = without_quotations(item.content)
    if len(unquoted) == len(item.content):
        return reading.token_hashes
    own = _read_one(Item(content=unquoted, title=item.title))
    reading.own_words = own.words or len(own.links) or reading.words  # a link alone can be the answer
    return own.token_hashes or reading.token_hashes


def _read_one(item: Item) -> Reading:
    plain, anchors = visible_text(item)
    links: list[Link] = []
    letters = plain_letters(rest := take_written_links(plain, links))
    unmasked = one_alphabet(joined := rejoin(letters))
    if unmasked != rest:
        unmasked = take_written_links(unmasked, links)
    prose = settle(take_hidden_links(unmasked, links))
    folded = fold(plain) if links else prose
    if anchors:
        links = _with_anchors(links, anchors)
    author_link = parse_link(item.author_url) if item.author_url else None
    tokens = split_words(prose)
    fingerprint = _fingerprint(prose, links, author_link)
    words = count_words(prose, tokens)
    is_spelt_out = len(letters) - len(joined) > _GAPS_IN_INITIALS
    hashes = hash_words(tokens)
    return Reading(plain, folded, prose, tokens, hashes, words, words, links, author_link, fingerprint, is_spelt_out)


def _with_anchors(visible: list[Link], anchors: list[Anchor]) -> list[Link]:
    """An anchor that shows its own address is the written link that a site made clickable, and counts once."""
    links: list[Link] = []
    shown: list[Link] = []
    for anchor in anchors:
        in_text: list[Link] = []
        words = take_hidden_links(take_written_links(anchor.text, in_text), in_text).strip(" .…/")
        link = parse_link(anchor.url, words, anchor.markup, is_last=anchor.is_last)
        if link is not None:
            link = link._replace(is_hidden=anchor.is_hidden)
            shown += in_text
            links.append(link._replace(style="written") if in_text and not words and link.style != "bbcode" else link)
    counted = {link.url for link in shown}
    return links + [link for link in visible if link.url not in counted]


def _fingerprint(prose: str, links: list[Link], author_link: Link | None) -> int:
    text = prose.encode(errors="replace").translate(None, SPACING)
    addresses = "\0".join(sorted({link.host + link.path for link in links})).replace("\\", "") if links else ""
    author = (author_link.host + author_link.path).replace("\\", "") if author_link else ""
    return _number_for(text + f"\0{addresses}\0\0{author}".encode(errors="replace"))


def _number_for(data: bytes) -> int:
    return xxh3_64_intdigest(data) - (1 << 63)

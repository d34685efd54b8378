"""How the sources are mixed, so that the starter learns spam and not the accidents of where its data came from.

The public sets are lopsided. Two of the blogs have no field for the author's site, nearly all their text in other
languages is spam, and so are nearly all their addresses outside .com. Some rows are altered to even that out.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np

from chaffwall.classifiers.probability import Floats
from chaffwall.classifiers.starter.sources import ARCHIVE, BLOGS, SHOP, WRITTEN, Row
from chaffwall.classifiers.text.link_cues import name_words
from chaffwall.classifiers.text.links import Link
from chaffwall.classifiers.text.reading import Reading, read

INVENTED = "invented-language"
MOST_ROWS = {ARCHIVE: 12_000, SHOP: 2_500, "sms": 2_500}  # of each site
WEIGHTS = {ARCHIVE: 0.5, SHOP: 0.5, "sms": 0.2, "youtube": 0.35, WRITTEN: 1.5, INVENTED: 0.5}
FUSION_TOTALS = {  # the weight of all of a source's ham, and of all its spam
    **dict.fromkeys(BLOGS, (300, 250)),
    ARCHIVE: (300, 0),
    SHOP: (100, 0),
    WRITTEN: (400, 200),
    INVENTED: (400, 0),
    "telegram": (50, 25),
    "youtube": (50, 25),
}
_LONGEST = 12_000
_INVENTED_ROWS = 600
_WITHOUT_AUTHOR_LINKS = ("blog-a", "blog-c")
_ENDINGS = tuple(
    "com com com org net io me dev de fr es it nl pl ru com.br jp cn kr co.id vn com.tr in ir co.uk "  # noqa: SIM905
    "se cz".split()
)
_VOWELS, _CONSONANTS = "aeiou", "bcdfghjklmnprstvwyz"


def mix(rows: Sequence[Row], seed: int) -> list[Row]:
    taken: Counter[tuple[str, str]] = Counter()
    kept = []
    for row in rows:
        taken[row.source, row.site] += 1
        if taken[row.source, row.site] <= MOST_ROWS.get(row.source, len(rows)) and len(row.item.content) <= _LONGEST:
            kept.append(row)
    readings = read([row.item for row in kept])
    mixer = _Mixer(kept, readings, Random(seed))
    short_ham = [
        (row, reading)
        for row, reading in zip(kept, readings, strict=True)
        if row.source in (ARCHIVE, "sms") and not row.is_spam and 4 < reading.words < 30 and not reading.links
    ]
    invented = mixer.chance.sample(short_ham, min(_INVENTED_ROWS, len(short_ham)))
    return [*map(mixer.altered, kept, readings), *(mixer.in_invented_language(*pair) for pair in invented)]


def source_weights(rows: Sequence[Row]) -> Floats:
    return np.array([WEIGHTS.get(row.source, 1.0) for row in rows])


def fusion_weights(rows: Sequence[Row]) -> Floats:
    """Blogs are what the starter is for. Each counts alike, however much spam one robot sent it."""
    counts = Counter((row.source, row.is_spam) for row in rows)
    return np.array(
        [FUSION_TOTALS.get(row.source, (0, 0))[row.is_spam] / counts[row.source, row.is_spam] for row in rows]
    )


class _Mixer:
    def __init__(self, rows: Sequence[Row], readings: Sequence[Reading], chance: Random) -> None:
        self.chance = chance
        by_domain: dict[bool, dict[str, Link]] = {True: {}, False: {}}
        for row, reading in zip(rows, readings, strict=True):
            if row.site in (*BLOGS, WRITTEN):
                by_domain[row.is_spam] |= {link.domain: link for link in reading.links}
        self.links = {is_spam: list(links.values()) for is_spam, links in by_domain.items()}

    def altered(self, row: Row, reading: Reading) -> Row:
        item = row.item
        if row.site in _WITHOUT_AUTHOR_LINKS and self._happens(0.4 if row.is_spam else 0.3):
            item = replace(item, author_url=self._author_link(row))
        if row.source == ARCHIVE and reading.words > 15 and not reading.links and self._happens(0.06):
            item = replace(item, content=self._with_inline_link(reading.plain, item.author_url))
        if row.source in (WRITTEN, "telegram") and item.kind == "comment" and not reading.links and self._happens(0.25):
            item = replace(item, content=f"{item.content} {self._link(row.is_spam)}")
        if row.source == WRITTEN:
            ending = "." + self.chance.choice(_ENDINGS)
            content, url = (re.sub(r"\.example\b", ending, text) for text in (item.content, item.author_url))
            item = replace(item, content=content, author_url=url)
        return replace(row, item=item)

    def in_invented_language(self, row: Row, reading: Reading) -> Row:
        """Ham with its letters swapped: unfamiliar words are no sign of spam, even beside a link."""
        swapped = "".join("".join(self.chance.sample(letters, len(letters))) for letters in (_VOWELS, _CONSONANTS))
        letters = _VOWELS + _CONSONANTS
        text = reading.plain.translate(str.maketrans(letters + letters.upper(), swapped + swapped.upper()))
        link = self._link(False) if self._happens(0.8) else self._author_link(row)
        content = f"{text} {link}" if self._happens(0.7) else text
        url = self._author_link(row) if self._happens(0.3) else ""
        return Row(replace(row.item, content=content, context="", author_url=url), False, INVENTED, INVENTED)

    def _with_inline_link(self, text: str, own_site: str) -> str:
        """The archive predates Markdown, in which honest writers link words mid-sentence, often to their own site."""
        words = text.split(" ")
        start = self.chance.randrange(len(words))
        end = start + self.chance.randint(1, 4)
        url = self._link(False)
        if own_site and self._happens(0.6):
            url = own_site + self.chance.choice(self.links[False]).path
        return " ".join([*words[:start], f"[{' '.join(words[start:end])}]({url})", *words[end:]])

    def _author_link(self, row: Row) -> str:
        name = "".join(name_words(row.item.author_name))
        if row.is_spam or self._happens(0.06):
            return self._link(row.is_spam)
        if name and self._happens(0.5):
            return f"https://{name}.{self.chance.choice(_ENDINGS)}"
        return f"https://{self.chance.choice(self.links[False]).host}{'/blog' * self._happens(0.15)}"

    def _link(self, is_spam: bool) -> str:
        link = self.chance.choice(self.links[is_spam])
        path = "" if not is_spam and self._happens(0.3) else link.path  # outside programming, front pages are cited too
        return f"https://{link.domain.partition('.')[0]}.{self.chance.choice(_ENDINGS)}{path}"

    def _happens(self, probability: float) -> bool:
        return self.chance.random() < probability

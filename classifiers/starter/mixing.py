"""How the sources are mixed, so that the starter learns spam and not the accidents of where its data came from.

The public sets are lopsided. Most have no field for the author's site, nearly all their Russian is spam, and so are
nearly all their addresses outside .com. Rows are weighed, and some altered, to even that out.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.starter.placeholders import ENDINGS, unmasked
from chaffwall.classifiers.starter.sources import Genre, Row
from chaffwall.classifiers.text.links import Link
from chaffwall.classifiers.text.name_cues import name_words
from chaffwall.classifiers.text.reading import Reading, read
from chaffwall.classifiers.training.copies import copy_groups

INVENTED = "invented-language"
MOST_ROWS = 2_500  # of a class on a site
_GENRE_WEIGHTS: dict[Genre, float] = {"blog": 1.0, "chat": 0.4, "shop": 0.4, "written": 1.5}
_USUAL_ROWS = 1_000
_COMMENT_AS_MESSAGE = 0.03
_LONGEST = 12_000
_INVENTED_ROWS = 1_200
_LATIN, _CYRILLIC = ("aeiou", "bcdfghjklmnpqrstvwxyz"), ("аеиоу", "бвгджзйклмнпрстфхцчшщ")
_SCRIPTS = [re.compile(f"[{letters}]{{3}}") for letters in ("а-я", "一-鿿")]


@dataclass(frozen=True, slots=True)
class Mixed:
    """Rows as they were sent, which are for measuring, and altered ones in place of some, which are not."""

    rows: list[Row]
    readings: list[Reading]
    weights: Floats  # in training; zero for a row that has been replaced
    is_altered: Flags

    @property
    def is_spam(self) -> Flags:
        return np.array([row.is_spam for row in self.rows])

    @property
    def folds(self) -> NDArray[np.intp]:
        return np.array([row.fold for row in self.rows])


def mix(rows: Sequence[Row], seed: int) -> Mixed:
    chance = Random(seed)
    public = (row for row in rows if row.item.kind != "message" and len(row.item.content) <= _LONGEST)
    rows, readings, is_surplus = _sample([_without_placeholders(row, chance) for row in public])
    weights, mixer = _weights(rows, readings), _Mixer(rows, readings, chance)
    altered = {place: new for place, row in enumerate(rows) if (new := mixer.altered(row, readings[place])) != row}
    short_ham = [
        (row, reading)
        for row, reading in zip(rows, readings, strict=True)
        if not row.is_spam and 4 < reading.words < 40 and reading.plain.isascii() and not reading.links
    ]
    invented = chance.sample(short_ham, min(_INVENTED_ROWS, len(short_ham)))
    added = [*altered.values(), *(mixer.in_invented_language(*pair) for pair in invented)]
    added_weights = [*weights[list(altered)], *[0.5] * len(invented)]
    weights[list(altered)] = 0
    return Mixed(
        rows + added,
        readings + read([row.item for row in added]),
        np.append(weights, added_weights),
        np.array(is_surplus + [True] * len(added)),
    )


def mix_messages(rows: Sequence[Row], public: Mixed, seed: int) -> Mixed:
    """There are no real private messages to learn from. Real comments add the robots, and the variety of real prose."""
    chance = Random(seed)
    written = [_without_placeholders(row, chance) for row in rows if row.item.kind == "message"]
    comments = [
        replace(row, item=replace(row.item, kind="message", context="", author_url=""))
        for row, is_altered in zip(public.rows, public.is_altered, strict=True)
        if row.item.content and not is_altered and row.genre in ("blog", "written") and chance.random() < 0.4
    ]
    both = written + comments
    is_comment = np.arange(len(both)) >= len(written)
    return Mixed(both, read([row.item for row in both]), np.where(is_comment, _COMMENT_AS_MESSAGE, 2.0), is_comment)


def _without_placeholders(row: Row, chance: Random) -> Row:
    texts = {name: getattr(row.item, name) for name in ("content", "author_name", "author_url", "email")}
    real = {name: unmasked(text, chance, is_written=row.genre == "written") for name, text in texts.items()}
    return replace(row, item=replace(row.item, **real))  # type: ignore[arg-type]


def _sample(rows: Sequence[Row]) -> tuple[list[Row], list[Reading], list[bool]]:
    """A campaign counts once, on the site with the least spam that it reached.

    Honest links are scarce, so all are kept; the flags mark those beyond a site's fair sample.
    """
    sizes = Counter((row.site, row.is_spam) for row in rows)
    rows = sorted(rows, key=lambda row: sizes[row.site, row.is_spam])
    readings = read([row.item for row in rows])
    campaigns = 2 * copy_groups(readings) + [row.is_spam for row in rows]
    taken: Counter[tuple[str, bool]] = Counter()
    kept: dict[int, bool] = {}
    for place in np.sort(np.unique(campaigns, return_index=True)[1]).tolist():
        row = rows[place]
        taken[row.site, row.is_spam] += 1
        is_surplus = taken[row.site, row.is_spam] > MOST_ROWS
        if not is_surplus or (readings[place].links and not row.is_spam):
            kept[place] = is_surplus
    return [rows[place] for place in kept], [readings[place] for place in kept], list(kept.values())


def _weights(rows: Sequence[Row], readings: Sequence[Reading]) -> Floats:
    """A small site's rows count for more, and in no script does spam outweigh ham."""
    sizes = Counter((row.site, row.is_spam) for row in rows)
    rarity = [1.0 if row.genre == "written" else _USUAL_ROWS / sizes[row.site, row.is_spam] for row in rows]
    weights = np.sqrt(rarity).clip(max=1.5) * [_GENRE_WEIGHTS[row.genre] for row in rows]
    is_spam = np.array([row.is_spam for row in rows])
    for script in _SCRIPTS:
        written_in = np.array([script.search(reading.prose) is not None for reading in readings])
        excess = weights[written_in & is_spam].sum() / max(weights[written_in & ~is_spam].sum(), 1.0)
        weights[written_in & is_spam] /= max(excess, 1.0)
    return np.asarray(weights)


class _Mixer:
    def __init__(self, rows: Sequence[Row], readings: Sequence[Reading], chance: Random) -> None:
        self.chance = chance
        self.with_author_links = {row.site for row in rows if row.item.author_url and not row.is_spam}
        # A site's rows only ever borrow its own links, or nothing would be left out with it.
        by_domain: dict[tuple[str, bool], dict[str, Link]] = {}
        for row, reading in zip(rows, readings, strict=True):
            by_domain.setdefault((row.site, row.is_spam), {}).update((link.domain, link) for link in reading.links)
        self.links = {key: list(links.values()) for key, links in by_domain.items()}

    def altered(self, row: Row, reading: Reading) -> Row:
        item = row.item
        if item.kind != "comment" or not reading.words:
            return row
        if row.is_spam and row.genre == "blog" and reading.links and reading.words > 5 and self._happens(0.25):
            # Some robots link only from their name, and some sites strip every link.
            url = item.author_url or reading.links[0].url if self._happens(0.6) else ""
            item = replace(item, content=without_links(reading), author_url=url)
        if not row.is_spam and row.genre == "blog" and row.site not in self.with_author_links and self._happens(0.25):
            item = replace(item, author_url=self._author_link(row))
        if not row.is_spam and reading.words > 6 and not reading.links and self._happens(0.06):
            item = replace(item, content=self._with_link(reading.plain, self._link(row)))
        return replace(row, item=item)

    def in_invented_language(self, row: Row, reading: Reading) -> Row:
        """Ham with its letters swapped: unfamiliar words are no sign of spam, even beside a link."""
        alphabet = _CYRILLIC if self._happens(0.3) else _LATIN
        swapped = "".join("".join(self.chance.sample(letters, len(letters))) for letters in alphabet)
        letters = "".join(_LATIN)
        text = reading.plain.translate(str.maketrans(letters + letters.upper(), swapped + swapped.upper()))
        content = self._with_link(text, self._link(row)) if self._happens(0.4) else text
        url = self._author_link(row) if self._happens(0.3) else ""
        return replace(row, item=replace(row.item, content=content, context="", author_url=url), source=INVENTED)

    def _with_link(self, text: str, url: str) -> str:
        if self._happens(0.7) or url.count("/") < 3:
            return f"{text} {url}"
        words = text.split(" ")
        start = self.chance.randrange(len(words))
        end = start + self.chance.randint(1, 4)
        return " ".join([*words[:start], f"[{' '.join(words[start:end])}]({url})", *words[end:]])

    def _author_link(self, row: Row) -> str:
        name = "".join(name_words(row.item.author_name))
        if name.isascii() and len(name) > 3 and self._happens(0.5):
            return f"https://{name}.{self.chance.choice(ENDINGS)}"
        return self._link(row, front_page=1.0) + "/blog" * self._happens(0.15)

    def _link(self, row: Row, front_page: float = 0.3) -> str:
        """One of the site's honest links under another ending or, where it has none, one made of the text's words."""
        ending = self.chance.choice(ENDINGS)
        if len(links := self.links[row.site, False]) >= 20:
            link = self.chance.choice(links)
            return f"https://{link.domain.partition('.')[0]}.{ending}{'' if self._happens(front_page) else link.path}"
        words = re.findall("[a-z]{3,9}", row.item.content) or ["".join(self.chance.sample("".join(_LATIN), 4))]
        first, second, third = self.chance.choices(words, k=3)
        return f"https://{first}{second}.{ending}" + ("" if self._happens(front_page) else f"/{third}")

    def _happens(self, probability: float) -> bool:
        return self.chance.random() < probability


def without_links(reading: Reading) -> str:
    text = reading.plain
    for link in reading.links:
        text = text.replace(link.url, "")
    return text

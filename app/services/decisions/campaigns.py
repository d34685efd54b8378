"""A campaign's members, and which of them differ from the rest.

Robots copy readers' comments, and readers quote a flood to warn of it, so not every near copy is a robot's. A member
differs in what most copies agree on, and it lacks. What the copies do not agree on sets nobody apart.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from statistics import median
from typing import NamedTuple, Self

from sqlalchemy import Connection

from chaffwall.classifiers.durations import MINUTE
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text.reading import read
from chaffwall.errors import NotFound
from chaffwall.services.decisions import groups
from chaffwall.services.decisions.groups import Member
from chaffwall.services.decisions.making import Decided
from chaffwall.store import accounts, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.decisions import new_decision
from chaffwall.store.engine.database import Database
from chaffwall.store.row import Submission
from chaffwall.store.submissions import Filter, browsing
from chaffwall.store.tables import Action

_FIRST, _LATEST = 20, 80  # the members that show what is usual
_ROWS_A_READ = 1_000
_OWN_WORDS = 2  # "Beware, scam"
_HEAD_START, _HEAD_START_IN_GAPS = 10 * MINUTE, 5
_QUOTING = re.compile(r'<blockquote|\[quote|^\s?(?:>|&gt;)|["“„«「][^"“”„«»「」]{20}', re.IGNORECASE | re.MULTILINE)


class _Traits(NamedTuple):
    words: frozenset[str]
    length: int
    links: frozenset[str]  # the domains in its text
    name_link: str
    quotes: bool


@lru_cache(maxsize=64)
def _traits_of(content: str, title: str, author_url: str) -> _Traits:
    [reading] = read([Item(content=content, title=title, author_url=author_url)])
    links, name_link = frozenset(link.domain for link in reading.links), reading.author_link
    quotes = bool(_QUOTING.search(reading.plain) or _QUOTING.match(content) or "<blockquote" in content)
    return _Traits(frozenset(reading.tokens), len(reading.tokens), links, name_link.domain if name_link else "", quotes)


def _traits(row: Submission) -> _Traits:
    return _traits_of(row.content or "", row.title or "", row.author_url or "")


def _of_most(values: Sequence[object]) -> set[object]:
    """The one value that over half have, or none."""
    return {value for value, count in Counter(values).items() if 2 * count > len(values)}


def _lacks(value: object, values: Sequence[object]) -> bool:
    """Whether it is not what most have, or is empty where most are not."""
    return bool(_of_most(values) - {value}) or (not value and _of_most([bool(each) for each in values]) == {True})


@dataclass(frozen=True)
class Likeness:
    """What a campaign's copies have in common, as its first and latest members show it."""

    campaign: str
    sample: list[Submission]
    traits: list[_Traits]
    words: frozenset[str]
    own_words: float  # how many others a usual copy has
    length: float
    original: str | None
    has_strangers: bool  # whether most of its authors are new to the site

    @classmethod
    def of(cls, connection: Connection, site: Site, campaign: str) -> Self | None:
        wanted = Filter(campaign=campaign, superseded=False)
        first, more = submissions.page(connection, site.id, wanted, cursor=None, limit=_FIRST, oldest_first=True)
        latest = submissions.page(connection, site.id, wanted, cursor=None, limit=_LATEST).items if more else []
        sample = list({row.id: row for row in (*first, *latest[::-1])}.values())
        if not sample:
            return None
        traits = [_traits(row) for row in sample]
        counts = Counter(word for each in traits for word in each.words)
        words = frozenset(word for word, count in counts.items() if 2 * count > len(sample))
        own_words, length = median(len(t.words - words) for t in traits), median(t.length for t in traits)
        known = _known_authors(connection, site, sample, sample[0])
        has_strangers = 2 * sum(row.account in known for row in sample) <= len(sample)
        return cls(campaign, sample, traits, words, own_words, length, _original(first), has_strangers)

    def members(self, connection: Connection, site: Site, rows: Sequence[Submission]) -> list[Member]:
        known = _known_authors(connection, site, rows, self.sample[0]) if self.has_strangers else set()
        by_text: dict[_Traits, str | None] = {}
        members = []
        for row in rows:
            if (traits := _traits(row)) not in by_text:
                by_text[traits] = self._text_difference(traits)
            if row.id == self.original:
                differs: str | None = "It came well before the others, so they may have copied it."
            else:
                differs = by_text[traits] or ("Its author has written here before." if row.account in known else None)
            members.append(Member.of(row, differs))
        return members

    def _text_difference(self, traits: _Traits) -> str | None:
        if _lacks(traits.links, [each.links for each in self.traits]):
            return "It links to another site than the others." if traits.links else "It lacks the others' link."
        if not traits.links and _lacks(traits.name_link, [each.name_link for each in self.traits]):
            return "Its author's site is not the others'."
        if traits.quotes and _lacks(True, [each.quotes for each in self.traits]):
            return "It quotes the text, perhaps to warn of it."
        added = min(len(traits.words - self.words) - 2 * self.own_words, traits.length - self.length)
        return "It adds words of its own, perhaps a warning." if added >= _OWN_WORDS else None


def _original(first: Sequence[Submission]) -> str | None:
    """The earliest, if the others followed long after it, and at a far quicker pace."""
    dated = sorted((row.created_at, row.id) for row in first if row.created_at is not None)
    gaps = [later - earlier for (earlier, _), (later, _) in pairwise(dated)]
    is_ahead = gaps and gaps[0] >= max(_HEAD_START, _HEAD_START_IN_GAPS * median(gaps[1:] or [0]))
    return dated[0][1] if is_ahead else None


def _known_authors(connection: Connection, site: Site, rows: Sequence[Submission], first: Submission) -> set[str]:
    """Those who are trusted, or had something else published before the campaign began, and are not suspect."""
    names = {row.account for row in rows if row.account}
    known = browsing.published_before(connection, site.id, names, first.id)
    for name, account in accounts.named(connection, site.id, names).items():
        if account.label == "ham":
            known.add(name)
        elif account.label == "spam" or (account.standing.is_suspect and not account.ham and account.spam > 1):
            known.discard(name)
    return known


def members(db: Database, site: Site, campaign: str, through: int | None = None) -> Iterator[Member]:
    """Its live members, or those that had arrived by the row number `through`."""
    likeness = db.ask(Likeness.of, site, campaign)
    if likeness is None:
        raise NotFound("This site has no such campaign.")
    wanted, after = Filter(campaign=campaign, superseded=False), 0
    while found := db.ask(browsing.between, site.id, wanted, after + 1, through or 2**62, limit=_ROWS_A_READ):
        yield from db.ask(likeness.members, site, [row for _, row in found])
        after = found[-1][0]


def preview(db: Database, site: Site, campaign: str, action: Action, through: int | None = None) -> groups.Parted:
    decision = new_decision(site.id, "campaign", action, "", group_id=campaign)
    return db.ask(groups.part, decision, list(members(db, site, campaign, through)))


def decide(
    db: Database,
    site: Site,
    campaign: str,
    action: Action,
    actor: str,
    *,
    note: str | None = None,
    include: Collection[str] = (),
    through: int | None = None,
    since: int | None = None,
) -> tuple[Decided, Mapping[str, str]]:
    decision = new_decision(site.id, "campaign", action, actor, group_id=campaign, note=note)
    return groups.decide(
        db, site, decision, lambda: list(members(db, site, campaign, through)), include=include, since=since
    )

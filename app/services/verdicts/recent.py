"""The latest submissions, in memory: enough to notice copies and haste without an index write for each arrival.

It is a cache. Before each batch a process catches up on what the others have stored for the site. What a batch
has seen counts for later ones only once it is committed.
"""

import secrets
from collections.abc import Container
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from sqlalchemy import Connection

from chaffwall.classifiers.text.link_cues import promoted_place
from chaffwall.classifiers.text.minhash import is_near_copy
from chaffwall.store.submissions import history
from chaffwall.store.submissions.history import Sighting

HASTE_SECONDS = 60
_CATCH_UP_ROWS = 2_000
_BANDS_KEPT, _POSTERS_KEPT = 64_000, 8_000
_SOURCES_KEPT, _POSTS_KEPT = 100, 24

K = TypeVar("K")
V = TypeVar("V")


class Repeats(NamedTuple):
    campaign: str | None = None
    founds_campaign: bool = False  # this is the first copy, so the original has yet to be marked as a member
    copies: int = 0  # earlier ones on other pages or by other authors
    copies_another: bool = False  # the first author of these words was someone else, without this link
    sharing_link: int = 0  # other authors with the same link on their names
    by_account: int = 0  # other posts within HASTE_SECONDS
    by_network: int = 0
    by_text: int = 0  # counted only for an approved text


@dataclass(slots=True, eq=False)
class _Campaign:
    campaign: str
    signature: bytes
    sources: tuple[int, ...]  # a hash for each pair of page and author
    first_author: int = 0
    first_link: str | None = None  # on that author's name


class _LatestMap(Generic[K, V]):
    """A map of at least the last `size` keys written and about twice as many at most, with no work to order them."""

    def __init__(self, size: int) -> None:
        self._size = size
        self.young: dict[K, V] = {}
        self.old: dict[K, V] = {}
        self.pending: dict[K, V] = {}

    def get(self, key: K) -> V | None:
        return self.pending.get(key) or self.young.get(key) or self.old.get(key)

    def commit(self) -> None:
        self.young |= self.pending
        if len(self.young) >= self._size:
            self.young, self.old = {}, self.young


class Recent:
    def __init__(self) -> None:
        self.origin = secrets.randbits(31)
        self._copies: _LatestMap[int, _Campaign] = _LatestMap(_BANDS_KEPT)
        self._posts: _LatestMap[int, dict[str, float]] = _LatestMap(_POSTERS_KEPT)
        self._caught_up: dict[int, int] = {}
        self.begin()

    def begin(self) -> None:
        """Drops whatever a batch that was not stored has seen."""
        self._copies.pending, self._posts.pending = {}, {}
        self._new_sources: dict[_Campaign, tuple[int, ...]] = {}
        self._catching_up: dict[int, int] = {}

    def commit(self) -> None:
        """It also forgets the oldest sightings."""
        self._copies.commit()
        self._posts.commit()
        self._caught_up |= self._catching_up
        for group, sources in self._new_sources.items():
            group.sources = sources

    def catch_up(self, connection: Connection, site_id: int, last_seq: int | None) -> None:
        """To be called before each batch."""
        after = self._caught_up.get(site_id, 0)
        if last_seq is not None and last_seq > after:
            missed = history.sightings(
                connection, site_id, origin=self.origin, after=after, through=last_seq, most=_CATCH_UP_ROWS
            )
            for sighting in missed:
                self.see(site_id, sighting, remember=True)
            self._catching_up[site_id] = last_seq

    def see(self, site_id: int, seen: Sighting, *, remember: bool, own_domains: Container[str] = ()) -> Repeats:
        """Seeing the same submission twice, or its edit, counts once."""
        by_account = by_network = 0
        if seen.created_at is not None:
            if seen.account:
                by_account = self._count_posts(
                    hash((site_id, 0, seen.account)), seen.identity, seen.created_at, remember
                )
            if seen.network:
                by_network = self._count_posts(
                    hash((site_id, 1, seen.network)), seen.identity, seen.created_at, remember
                )
        repeats = self._find_copies(site_id, seen, remember) if seen.bands else Repeats()
        if seen.author_url and (place := promoted_place(seen.author_url)) and place[0] not in own_domains:
            key, author = hash((site_id, place)), hash(seen.account or seen.author_name or seen.network)
            group = self._copies.get(key) or _Campaign(seen.campaign or repeats.campaign or seen.id, b"", (author,))
            shared = self._join(group, [key], author, remember)
            repeats = (
                repeats if repeats.campaign else shared._replace(copies=0, copies_another=repeats.copies_another)
            )._replace(sharing_link=shared.copies)
        return repeats._replace(by_account=by_account, by_network=by_network) if by_account or by_network else repeats

    def see_approved(self, site_id: int, seen: Sighting, fingerprint: int, *, remember: bool) -> int:
        """How often this process has just had the same approved text."""
        if seen.created_at is None:
            return 0
        return self._count_posts(hash((site_id, 2, fingerprint)), seen.identity, seen.created_at, remember)

    def _count_posts(self, poster: int, identity: str, at: float, remember: bool) -> int:
        posts = self._posts.get(poster) or {}
        count = 0
        for other, then in posts.items():
            count += abs(at - then) <= HASTE_SECONDS and other != identity
        if remember:
            posts = posts | {identity: at}
            if len(posts) > _POSTS_KEPT:
                del posts[next(iter(posts))]
            self._posts.pending[poster] = posts
        return count

    def _find_copies(self, site_id: int, seen: Sighting, remember: bool) -> Repeats:
        # Texts with and without links never share a campaign: spammers copy honest comments and add a link.
        keys = [band ^ (2 * site_id + seen.linked) for band in memoryview(seen.bands).cast("q")]
        author = hash(seen.account or seen.network or seen.author_name)
        source, group = hash((seen.target_id, author)), self._near(keys, seen.signature)
        original = self._near([key ^ 1 for key in keys], seen.signature) if seen.linked else None
        if group and group.first_link and group.first_link != seen.author_url:
            original = original or group
        group = group or _Campaign(seen.campaign or seen.id, seen.signature, (source,), author, seen.author_url)
        repeats = self._join(group, keys, source, remember)
        return repeats._replace(copies_another=True) if original and original.first_author != author else repeats

    def _near(self, keys: list[int], signature: bytes) -> _Campaign | None:
        pending, young, old = self._copies.pending, self._copies.young, self._copies.old
        for key in keys:
            group = pending.get(key) or young.get(key) or old.get(key)
            if group and is_near_copy(group.signature, signature):
                return group
        return None

    def _join(self, group: _Campaign, keys: list[int], source: int, remember: bool) -> Repeats:
        sources = self._new_sources.get(group, group.sources)
        is_new_source = source not in sources
        copies, was_alone = len(sources) - (not is_new_source), len(sources) == 1
        if remember:
            if is_new_source and len(sources) < _SOURCES_KEPT:
                self._new_sources[group] = (*sources, source)
            self._copies.pending.update(dict.fromkeys(keys, group))
        return Repeats(group.campaign if copies else None, was_alone and is_new_source, copies)

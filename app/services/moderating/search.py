"""Finds submissions by words and senders. A chore indexes arrivals later; a search reads the rest as they are."""

import heapq
import logging
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from operator import itemgetter
from typing import TypeAlias

import numpy as np
from sqlalchemy import Connection

from chaffwall.chunking import in_chunks
from chaffwall.domain import email_account, keyed_hash, network_of, parse_address
from chaffwall.errors import Unavailable
from chaffwall.settings import Settings
from chaffwall.store import submissions
from chaffwall.store.access import sites
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database, SiteBusy
from chaffwall.store.engine.paging import LARGE_ROWS_A_READ, PAGE_CHARACTERS, Page, characters_in
from chaffwall.store.row import Submission
from chaffwall.store.submissions import Filter, browsing, search
from chaffwall.store.submissions.search import BLOCK
from chaffwall.store.submissions.terms import SEARCHED, id_terms, query_terms, terms_of

log = logging.getLogger(__name__)

MAX_QUERY = 200
PATIENCE_SECONDS = 5.0
CHORE_SECONDS = 2.0
_ROWS_A_STEP, _CHARACTERS_A_STEP = 500, 200_000
_QUIET_AFTER_SECONDS = 2.0
_LOCK_SECONDS = 0.5
_FEW = 500
_ROWS_SCANNED = 50_000  # at a time, for an address, which has no index
_EMAIL = re.compile(r"[^\s@]+@[^\s@]+")
_MOST_BLOCKS, _MOST_ROWS = 256, 2_000

_Visited: TypeAlias = Iterator[tuple[int, Submission | None]]
"""Row numbers in the order of the search, each with its submission if that matches."""


def page(
    db: Database, site: Site, wanted: Filter, query: str, *, cursor: int | None, limit: int, oldest_first: bool = False
) -> Page[Submission]:
    """Submissions that hold every word of the query, or have it as their id, e-mail address or IP address.

    A search that runs out of patience, or of room, ends its page early.
    """
    query = query.strip()
    with db.read() as connection:
        spellings = query_terms(query) if query else _spellings_of_id(connection, site, wanted)
        if not (query or spellings):
            return submissions.page(connection, site.id, wanted, cursor=cursor, limit=limit, oldest_first=oldest_first)
        low, indexed, high = search.extent(connection, site.id)
        if cursor is not None:
            low, high = (max(low, cursor + 1), high) if oldest_first else (low, min(high, cursor - 1))
        finder = _Finder(connection, site, wanted, query, oldest_first, min(limit + 1, LARGE_ROWS_A_READ))
        ways = [finder.by_words(terms, low, indexed, high) for terms in spellings]
        visits = heapq.merge(*ways, finder.by_sender(low, high), key=itemgetter(0), reverse=not oldest_first)
        found: list[Submission] = []
        deadline, room = time.monotonic() + PATIENCE_SECONDS, PAGE_CHARACTERS
        for seq, same in groupby(visits, key=itemgetter(0)):
            row = next((row for _, row in same if row), None)
            if row and (len(found) == limit or room <= 0):
                return Page(found, cursor)
            cursor = seq
            if row:
                found.append(row)
                room -= characters_in(row)
            if query and time.monotonic() > deadline:  # to a look-up by id, an empty page would say that there is none
                return Page(found, cursor)
    return Page(found)


def _spellings_of_id(connection: Connection, site: Site, wanted: Filter) -> list[set[str]]:
    """`external_id` has no index of its own, which each arrival would pay for. The search index has its words."""
    if wanted.external_id is None or wanted.target_id or sites.setup(connection, site.id).renewed_through is not None:
        return []
    return [terms] if (terms := id_terms(wanted.external_id)) else []


@dataclass(frozen=True)
class _Finder:
    connection: Connection
    site: Site
    wanted: Filter
    query: str
    oldest_first: bool
    first_step: int

    @property
    def direction(self) -> int:
        return 1 if self.oldest_first else -1

    @property
    def is_address(self) -> bool:
        return bool(_EMAIL.fullmatch(self.query) or parse_address(self.query))

    def by_words(self, terms: set[str], low: int, indexed: int, high: int) -> _Visited:
        """An address must stand whole, or every Ann with a link to example.org would be ann@example.org."""
        parts = [self._in_index(terms, low, min(high, indexed)), self._in_tail(terms, max(low, indexed + 1), high)]
        whole = self.query.casefold() if self.is_address else None
        for seq, row in chain(*parts[:: self.direction]):
            fits = not (row and whole) or any(whole in (getattr(row, name) or "").casefold() for name in SEARCHED)
            yield seq, row if fits else None

    def by_sender(self, low: int, high: int) -> _Visited:
        """Once an address has been blanked, a guest's account and a network are still found by their keyed hashes."""
        if not self.is_address:
            seq = browsing.number_of(self.connection, self.site.id, self.query.lower())
            yield from self._rows([seq] if seq and low <= seq <= high else [])
            return
        address, network, secret = parse_address(self.query), network_of(self.query), self.site.secret
        signs = {"ip": self.query, "network": network and keyed_hash(network, secret)}
        email = None if address else self.query
        for start in range(low, high + 1, _ROWS_SCANNED)[:: self.direction]:
            end = min(high, start + _ROWS_SCANNED - 1)
            others = signs if address else {"account": email_account(self.query, secret)}
            for seq, row in self._rows(browsing.sent_by(self.connection, self.site.id, start, end, email, **others)):
                is_neighbour = address and row and row.ip and parse_address(row.ip) != address
                yield seq, None if is_neighbour else row
            yield end if self.oldest_first else start, None

    def _rows(self, seqs: list[int]) -> _Visited:
        for some in in_chunks(seqs[:: self.direction], LARGE_ROWS_A_READ):
            rows = browsing.matching(self.connection, self.site.id, self.wanted, some)
            yield from ((seq, rows.get(seq)) for seq in some)

    def _in_tail(self, terms: set[str], low: int, high: int) -> _Visited:
        while low <= high:
            rows = browsing.between(
                self.connection,
                self.site.id,
                self.wanted,
                low,
                high,
                limit=LARGE_ROWS_A_READ,
                oldest_first=self.oldest_first,
            )
            if not rows:
                return
            for seq, row in rows:
                yield seq, row if terms <= terms_of(*(getattr(row, name) for name in SEARCHED)) else None
            low, high = (rows[-1][0] + 1, high) if self.oldest_first else (low, rows[-1][0] - 1)

    def _in_index(self, terms: set[str], low: int, high: int) -> _Visited:
        if low > high:
            return
        few = browsing.few_numbers(self.connection, self.site.id, self.wanted, _FEW)
        blocks = range(low // BLOCK, high // BLOCK + 1) if few is None else sorted({seq // BLOCK for seq in few})
        blocks, blocks_a_step, rows_a_step = blocks[:: self.direction], 2, self.first_step
        while blocks:
            seqs = search.matches(self.connection, self.site.id, blocks[:blocks_a_step], terms)
            seqs = seqs[(low <= seqs) & (seqs <= high)]
            seqs = (seqs if few is None else seqs[np.isin(seqs, few)])[:: self.direction]
            while len(seqs):
                some = seqs[:rows_a_step].tolist()
                rows = browsing.matching(self.connection, self.site.id, self.wanted, some)
                yield from ((seq, rows.get(seq)) for seq in some)
                seqs = seqs[rows_a_step:]
                if len(rows) < min(len(some), LARGE_ROWS_A_READ):
                    rows_a_step = min(4 * rows_a_step, _MOST_ROWS)
                else:
                    rows_a_step = self.first_step
            blocks, blocks_a_step = blocks[blocks_a_step:], min(16 * blocks_a_step, _MOST_BLOCKS)


def index_step(
    db: Database,
    site_id: int,
    rows: int = _ROWS_A_STEP,
    characters: int = _CHARACTERS_A_STEP,
    *,
    patience: float | None = None,
) -> bool:
    """Index a site's next rows. False once there are none."""
    with db.read() as connection:
        after = search.extent(connection, site_id).indexed
        texts = search.texts_after(connection, site_id, after, rows=rows, characters=characters)
    if not texts:
        return False
    postings = search.postings_of(texts)
    with db.write(site_id, patience=patience) as connection:
        search.extend(connection, site_id, postings, after=after, through=texts[-1].seq, rows=len(texts))
    return True


def index_gently(db: Database, _: Settings) -> None:
    """The chore: up to a second's work while all is quiet, else one step a site, and none for a site in a surge."""
    started, stuck = time.monotonic(), set()
    while True:
        behind = {site_id: at for site_id, at in db.ask(search.sites_behind).items() if site_id not in stuck}
        lately = time.time() - _QUIET_AFTER_SECONDS
        is_quiet = max(behind.values(), default=0) < lately
        deadline = started + (1.0 if is_quiet else 0.1)
        for site_id in sorted(behind, key=behind.__getitem__):
            with db.read() as connection:  # a step could not keep up with a surge, and would delay its verdicts
                is_surging = not is_quiet and search.arrival_time(connection, site_id, back=_ROWS_A_STEP) > lately
            if not is_surging and not _steps(db, site_id):
                stuck.add(site_id)
            elif time.monotonic() >= deadline:
                return
        if not (behind and is_quiet):
            return


def _steps(db: Database, site_id: int) -> bool:
    """False if this site's index cannot move now. The other sites' must."""
    try:
        index_step(db, site_id, patience=_LOCK_SECONDS)
    except SiteBusy:
        return False
    except Unavailable:
        raise
    except Exception:
        log.exception("The search index of site number %d is stuck", site_id)
        return False
    return True

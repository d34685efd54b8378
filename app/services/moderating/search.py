"""Finds submissions by their words. Arrivals are indexed later, by a chore; a search reads the rest as they are."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from sqlalchemy import Connection

from chaffwall.settings import Settings
from chaffwall.store import submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.engine.paging import Page
from chaffwall.store.row import Submission
from chaffwall.store.submissions import Filter, browsing, search
from chaffwall.store.submissions.search import BLOCK
from chaffwall.store.submissions.terms import SEARCHED, query_terms, terms_of

MAX_QUERY = 200
PATIENCE_SECONDS = 5.0
CHORE_SECONDS = 2.0
_ROWS_A_STEP, _CHARACTERS_A_STEP = 500, 200_000
_QUIET_AFTER_SECONDS = 2.0
_FEW = 500
_MOST_BLOCKS, _MOST_ROWS = 256, 2_000

_Visited: TypeAlias = Iterator[tuple[int, Submission | None]]
"""Row numbers in the order of the search, each with its submission if that matches."""


def page(
    db: Database, site: Site, wanted: Filter, query: str, *, cursor: int | None, limit: int, oldest_first: bool = False
) -> Page[Submission]:
    """Submissions that hold every word of the query. A search that runs out of patience ends its page early."""
    with db.read() as connection:
        if not query.strip():
            return submissions.page(connection, site.id, wanted, cursor=cursor, limit=limit, oldest_first=oldest_first)
        terms = query_terms(query)
        if not terms:
            return Page([])
        low, indexed, high = search.extent(connection, site.id)
        if cursor is not None:
            low, high = (max(low, cursor + 1), high) if oldest_first else (low, min(high, cursor - 1))
        finder = _Finder(connection, site.id, wanted, terms, oldest_first, limit + 1)
        parts = [finder.in_index(low, min(high, indexed)), finder.in_tail(max(low, indexed + 1), high)]
        found: list[Submission] = []
        deadline = time.monotonic() + PATIENCE_SECONDS
        for part in parts[:: finder.direction]:
            for seq, row in part:
                if row and len(found) == limit:
                    return Page(found, cursor)
                cursor = seq
                found += [row] if row else []
                if time.monotonic() > deadline:
                    return Page(found, cursor)
    return Page(found)


@dataclass(frozen=True)
class _Finder:
    connection: Connection
    site_id: int
    wanted: Filter
    terms: set[str]
    oldest_first: bool
    first_step: int

    @property
    def direction(self) -> int:
        return 1 if self.oldest_first else -1

    def in_tail(self, low: int, high: int) -> _Visited:
        while low <= high:
            rows = browsing.between(
                self.connection, self.site_id, self.wanted, low, high, limit=100, oldest_first=self.oldest_first
            )
            if not rows:
                return
            for seq, row in rows:
                yield seq, row if self.terms <= terms_of(*(getattr(row, name) for name in SEARCHED)) else None
            low, high = (rows[-1][0] + 1, high) if self.oldest_first else (low, rows[-1][0] - 1)

    def in_index(self, low: int, high: int) -> _Visited:
        if low > high:
            return
        few = browsing.few_numbers(self.connection, self.site_id, self.wanted, _FEW)
        blocks = range(low // BLOCK, high // BLOCK + 1) if few is None else sorted({seq // BLOCK for seq in few})
        blocks, blocks_a_step, rows_a_step = blocks[:: self.direction], 2, self.first_step
        while blocks:
            seqs = search.matches(self.connection, self.site_id, blocks[:blocks_a_step], self.terms)
            seqs = seqs[(low <= seqs) & (seqs <= high)]
            seqs = (seqs if few is None else seqs[np.isin(seqs, few)])[:: self.direction]
            while len(seqs):
                some = seqs[:rows_a_step].tolist()
                rows = browsing.matching(self.connection, self.site_id, self.wanted, some)
                yield from ((seq, rows.get(seq)) for seq in some)
                seqs = seqs[rows_a_step:]
                if len(rows) < len(some):
                    rows_a_step = min(4 * rows_a_step, _MOST_ROWS)
            blocks, blocks_a_step = blocks[blocks_a_step:], min(16 * blocks_a_step, _MOST_BLOCKS)


def index_step(db: Database, site_id: int, rows: int = _ROWS_A_STEP, characters: int = _CHARACTERS_A_STEP) -> bool:
    """Index a site's next rows. False once there are none."""
    with db.read() as connection:
        after = search.extent(connection, site_id).indexed
        texts = search.texts_after(connection, site_id, after, rows=rows, characters=characters)
    if not texts:
        return False
    postings = search.postings_of(texts)
    with db.write(site_id) as connection:
        search.extend(connection, site_id, postings, after=after, through=texts[-1].seq, rows=len(texts))
    return True


def index_gently(db: Database, _: Settings) -> None:
    """The chore: up to a second's work while all is quiet, else one step a site, and none for a site in a surge."""
    started = time.monotonic()
    while True:
        behind = db.ask(search.sites_behind)
        lately = time.time() - _QUIET_AFTER_SECONDS
        is_quiet = max(behind.values(), default=0) < lately
        deadline = started + (1.0 if is_quiet else 0.1)
        for site_id in sorted(behind, key=behind.__getitem__):
            with db.read() as connection:  # a step could not keep up with a surge, and would delay its verdicts
                is_surging = not is_quiet and search.arrival_time(connection, site_id, back=_ROWS_A_STEP) > lately
            if not is_surging:
                index_step(db, site_id)
            if time.monotonic() >= deadline:
                return
        if not (behind and is_quiet):
            return

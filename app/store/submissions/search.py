"""The search index: for each block of row numbers and each term, the places of the rows that hold it.

It is one plain table on both databases. The block leads its key, so new rows touch only the index's last pages, and
a search reads blocks in order and stops when its page is full.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from itertools import chain
from operator import and_
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    BigInteger,
    Connection,
    bindparam,
    delete,
    func,
    select,
    true,
)

from chaffwall.chunking import in_chunks
from chaffwall.store.engine.dialects import Prepared, Upsert, among, each
from chaffwall.store.submissions.terms import SEARCHED, term_id, terms_of
from chaffwall.store.tables import search_marks, search_postings, sites, submissions

BLOCK = 8192
_FIRST_ROWS = 32
_PLACE = np.dtype("<u2")

Postings: TypeAlias = dict[int, dict[int, bytes]]
"""By block, then term: places as 16-bit numbers. A stored list that would be no shorter than a bitmap is one."""


class Extent(NamedTuple):
    """A site's first row number, the last that is indexed, and its last."""

    first: int
    indexed: int
    last: int


_P = search_postings.c
_PUT = Upsert(search_postings, "places")
_SET_MARK = Upsert(search_marks, "through")
_DROP = Prepared(delete(search_postings).where(*(key == bindparam(key.name) for key in search_postings.primary_key)))
_blocks, _terms = each("blocks", BigInteger), each("terms", BigInteger)
# A look-up for each pair, whatever the planner believes of the table.
_places = select(_P.places).where(
    _P.site_id == bindparam("site"), _P.block == _blocks.c.value, _P.term == _terms.c.value
)
_STORED = Prepared(
    select(_blocks.c.value, _terms.c.value, _places.scalar_subquery()).join_from(_blocks, _terms, true())
)

_SEQ, _OF_SITE = submissions.c.seq, submissions.c.site_id == sites.c.id
_FIRST, _LAST = (select(end(_SEQ)).where(_OF_SITE).scalar_subquery() for end in (func.min, func.max))
_MARK = func.coalesce(select(search_marks.c.through).where(search_marks.c.site_id == sites.c.id).scalar_subquery(), 0)
_EXTENT = Prepared(select(_FIRST, _MARK, _LAST).where(sites.c.id == bindparam("site")))
_TEXTS = select(_SEQ, *submissions.c[SEARCHED])


def extent(connection: Connection, site_id: int) -> Extent:
    return Extent(*(number or 0 for number in _EXTENT.rows(connection, site=site_id)[0]))


def sites_behind(connection: Connection) -> dict[int, float]:
    """The sites that have rows to index, each with the time of its latest arrival."""
    latest = select(submissions.c.received_at).where(_OF_SITE).order_by(_SEQ.desc()).limit(1).scalar_subquery()
    return dict(connection.execute(select(sites.c.id, latest).where(_LAST > _MARK)).all())


def unindexed_since(connection: Connection, site_id: int) -> float | None:
    """When the first row that is not indexed arrived."""
    waiting = (submissions.c.site_id == site_id, extent(connection, site_id).indexed < _SEQ)
    since: float | None = connection.scalar(select(submissions.c.received_at).where(*waiting).order_by(_SEQ).limit(1))
    return since


def arrival_time(connection: Connection, site_id: int, *, back: int) -> float:
    """When the row this many before the site's latest arrived; 0 if there is none."""
    query = select(submissions.c.received_at).where(submissions.c.site_id == site_id).order_by(_SEQ.desc())
    return float(connection.scalar(query.offset(back).limit(1)) or 0)


def texts_after(connection: Connection, site_id: int, after: int, *, rows: int, characters: int) -> list[Any]:
    """Rows of `seq` and the searched fields, to about either limit. Steps start small, in case the texts are long."""
    found: list[Any] = []
    query = _TEXTS.where(submissions.c.site_id == site_id).order_by(_SEQ)
    while characters > 0 and len(found) < rows:
        step = min(max(len(found), _FIRST_ROWS), rows - len(found))
        more = connection.execute(query.where((found[-1].seq if found else after) < _SEQ).limit(step)).all()
        for row in more:
            if characters > 0:
                found.append(row)
                characters -= len(row.content or "")
        if len(more) < step:
            break
    return found


def postings_of(texts: Iterable[Sequence[Any]]) -> Postings:
    places: dict[int, dict[str, bytes]] = defaultdict(lambda: defaultdict(bytes))
    for seq, *fields in texts:
        in_block, place = places[seq // BLOCK], (seq % BLOCK).to_bytes(_PLACE.itemsize, "little")
        for term in terms_of(*fields):
            in_block[term] += place
    return {block: {term_id(term): at for term, at in terms.items()} for block, terms in places.items()}


def extend(connection: Connection, site_id: int, postings: Postings, *, after: int, through: int, rows: int) -> None:
    """Index the rows that were read, unless another worker has or one of them has been deleted since."""
    if extent(connection, site_id).indexed == after and _count(connection, site_id, after + 1, through) == rows:
        _add(connection, site_id, postings)
        _SET_MARK.many(connection, [(site_id, through)])


def block_of(seq: int) -> range:
    return range(seq - seq % BLOCK, seq - seq % BLOCK + BLOCK)


def read_block(connection: Connection, site_id: int, block: range) -> tuple[Postings, int]:
    """Fresh postings for a block's indexed rows, and how many those are."""
    wanted = submissions.c.site_id == site_id, _SEQ.between(block.start, _last_indexed(connection, site_id, block))
    seqs = connection.scalars(select(_SEQ).where(*wanted).order_by(_SEQ)).all()
    parts = in_chunks(seqs, _FIRST_ROWS)
    of_site = _TEXTS.where(submissions.c.site_id == site_id)
    texts = (connection.execute(of_site.where(_SEQ.between(part[0], part[-1])).order_by(_SEQ)) for part in parts)
    return postings_of(chain.from_iterable(texts)), len(seqs)


def replace_block(connection: Connection, site_id: int, block: range, fresh: tuple[Postings, int]) -> bool:
    """False, and nothing is done, if rows have been indexed or deleted since `read_block`."""
    postings, rows = fresh
    if _count(connection, site_id, block.start, _last_indexed(connection, site_id, block)) != rows:
        return False
    for number in postings:
        connection.execute(delete(search_postings).where(_P.site_id == site_id, _P.block == number))
    _add(connection, site_id, postings)
    return True


def forget(connection: Connection, site_id: int, ids: Collection[str]) -> None:
    """Call before these submissions are deleted."""
    texts = connection.execute(_TEXTS.where(submissions.c.site_id == site_id, among(submissions.c.id, ids))).all()
    renewed = connection.scalar(select(sites.c.renewed_through).where(sites.c.id == site_id))
    for block, terms in postings_of(texts).items():
        stored = _stored(connection, site_id, [block], terms)[block]
        if renewed is not None and renewed < (block + 1) * BLOCK - 1:  # its terms may be another release's
            whole = select(_P.term, _P.places).where(_P.site_id == site_id, _P.block == block)
            stored = dict(connection.execute(whole).all())
        is_gone = np.zeros(BLOCK, bool)
        is_gone[[row.seq % BLOCK for row in texts if row.seq // BLOCK == block]] = True
        # Most terms are in one row only, and need no arrays.
        alone = {int(place).to_bytes(_PLACE.itemsize, "little") for place in is_gone.nonzero()[0]}
        unpacked = ((term, _unpack(places)) for term, places in stored.items() if places not in alone)
        left = {term: _pack(places[~is_gone[places]]) for term, places in unpacked if is_gone[places].any()}
        left |= {term: b"" for term, places in stored.items() if places in alone}
        _PUT.many(connection, [(site_id, block, term, places) for term, places in left.items() if places])
        _DROP.many(connection, [(site_id, block, term) for term, places in left.items() if not places])


def _add(connection: Connection, site_id: int, postings: Postings) -> None:
    for block, new in postings.items():
        old = _stored(connection, site_id, [block], new)[block]
        _PUT.many(connection, [(site_id, block, term, _join(old.get(term, b""), new[term])) for term in sorted(new)])


def _count(connection: Connection, site_id: int, first: int, last: int) -> int:
    query = select(func.count()).where(submissions.c.site_id == site_id, _SEQ.between(first, last))
    return connection.scalars(query).one()


def _last_indexed(connection: Connection, site_id: int, block: range) -> int:
    return min(block.stop - 1, extent(connection, site_id).indexed)


def matches(connection: Connection, site_id: int, blocks: Sequence[int], terms: Collection[str]) -> NDArray[np.int64]:
    """The numbers of the rows in these blocks that hold every term, in rising order."""
    found = [np.zeros(0, np.int64)]
    for block, lists in sorted(_stored(connection, site_id, blocks, map(term_id, terms)).items()):
        if len(lists) == len(terms) and (common := reduce(and_, map(_as_bits, lists.values()))):
            found.append(_unpack(common.to_bytes(BLOCK // 8, "little")).astype(np.int64) + block * BLOCK)
    return np.concatenate(found)


def _join(stored: bytes, later: bytes) -> bytes:
    """`later` is always a plain list."""
    if len(stored) + len(later) < BLOCK // 8:
        return stored + later
    return _bitmap(np.concatenate([_unpack(stored), np.frombuffer(later, _PLACE)]))


def _pack(places: NDArray[np.uint16]) -> bytes:
    return places.tobytes() if places.nbytes < BLOCK // 8 else _bitmap(places)


def _unpack(stored: bytes) -> NDArray[np.uint16]:
    if len(stored) < BLOCK // 8:
        return np.frombuffer(stored, _PLACE)
    return np.unpackbits(np.frombuffer(stored, np.uint8), bitorder="little").view(bool).nonzero()[0].astype(_PLACE)


def _bitmap(places: NDArray[np.uint16]) -> bytes:
    present = np.zeros(BLOCK, bool)
    present[places] = True
    return np.packbits(present, bitorder="little").tobytes()


def _as_bits(stored: bytes) -> int:
    return int.from_bytes(stored if len(stored) == BLOCK // 8 else _bitmap(_unpack(stored)), "little")


def _stored(connection: Connection, site_id: int, blocks: Iterable[int], terms: Iterable[int]) -> Postings:
    found: Postings = defaultdict(dict)
    for block, term, places in _STORED.rows(connection, site=site_id, blocks=blocks, terms=terms):
        if places:
            found[block][term] = places
    return found

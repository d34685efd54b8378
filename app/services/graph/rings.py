"""Rings as moderators see and decide them."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection

from chaffwall.classifiers.graph.rings.story import Day, Target
from chaffwall.domain import Label
from chaffwall.errors import NotFound
from chaffwall.ids import new_id
from chaffwall.services.decisions import groups
from chaffwall.services.decisions.consequences import label_of
from chaffwall.services.decisions.making import Decided
from chaffwall.services.decisions.standing import live_versions
from chaffwall.store import decisions, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.engine.paging import Page
from chaffwall.store.graph import rings
from chaffwall.store.graph.rings import RingRow
from chaffwall.store.row import Submission
from chaffwall.store.tables import Decision


@dataclass(frozen=True)
class Member:
    account: str
    ring_reviews: int
    all_reviews: int


@dataclass(frozen=True)
class Ring:
    """`label` follows its reviews' labels: ham once half are, spam once all are decided and most are not ham."""

    id: str
    label: Label | None
    strength: float
    evidence: list[str]
    reviews: int
    undecided: int
    members: list[Member]
    products: list[Target]
    timeline: list[Day]
    found_at: datetime
    seen_at: datetime


def page(
    db: Database,
    site: Site,
    *,
    account: str | None = None,
    target_id: str | None = None,
    cursor: int | None = None,
    limit: int,
) -> Page[Ring]:
    """The strongest first."""
    with db.read() as connection:
        rows, cursor = rings.page(connection, site.id, account, target_id, cursor=cursor, limit=limit)
        return Page(_describe(connection, site, rows), cursor)


def get(db: Database, site: Site, ring_id: str) -> Ring:
    with db.read() as connection:
        return _describe(connection, site, [_require(connection, site, ring_id)])[0]


def reviews(db: Database, site: Site, ring_id: str, *, cursor: int | None = None, limit: int) -> Page[Submission]:
    """The members' reviews of the ring's products, in order of arrival."""
    with db.read() as connection:
        _require(connection, site, ring_id)
        return rings.page_of_reviews(connection, site.id, ring_id, cursor=cursor, limit=limit)


def members(db: Database, site: Site, ring_id: str) -> list[groups.Member]:
    """The live version of each of its reviews."""
    with db.read() as connection:
        _require(connection, site, ring_id)
        ids = [review.id for review in rings.reviews_of(connection, site.id, [ring_id])[ring_id]]
        live = live_versions(connection, site, list(submissions.by_id(connection, site.id, ids).values()))
    return list(dict.fromkeys(map(groups.Member.of, live)))


def decide(
    db: Database,
    site: Site,
    ring_id: str,
    label: Label,
    actor: str,
    *,
    note: str | None = None,
    include: Collection[str] = (),
    since: int | None = None,
) -> tuple[Decided, Mapping[str, str]]:
    """Label the ring's reviews in one decision. The members' other reviews are left as they are."""
    decision = decisions.new_decision(site.id, "ring", label, actor, group_id=ring_id, note=note)
    return groups.decide(db, site, decision, lambda: members(db, site, ring_id), include=include, since=since)


def undo(db: Database, site: Site, ring_id: str, actor: str) -> Decision | None:
    """Take its last decision back. Later labels on single reviews stay."""
    db.ask(_require, site, ring_id)
    return groups.undo(db, site, "ring", ring_id, actor)


def store_found(
    connection: Connection, site: Site, found: Sequence[tuple[dict[str, Any], list[str]]], now: float
) -> int:
    """Store a scan's rings, each a story and its submission ids, and return how many are new.

    A ring keeps the id of the earlier one with which it shares most reviews. One that is no longer found is dropped,
    unless a moderator decided it.
    """
    earlier = {row.id: row for row in rings.every(connection, site.id)}
    stored = rings.reviews_of(connection, site.id, earlier)
    reviews = {ring_id: [review.id for review in stored[ring_id]] for ring_id in earlier}
    ring_of = {id_: ring_id for ring_id, ids in reviews.items() for id_ in ids}
    rows, new = [], 0
    for story, ids in found:
        shared = Counter(ring_of[id_] for id_ in ids if ring_of.get(id_) in earlier)
        if shared:
            row = earlier.pop(shared.most_common(1)[0][0])._replace(seen_at=now, story=story)
        else:
            row, new = RingRow(new_id(), 0, now, now, story), new + 1
        rows.append(row)
        reviews[row.id] = ids
    decided = {decision.group_id for decision in decisions.on_groups(connection, site.id, "ring", earlier)}
    rows += [row for row in earlier.values() if row.id in decided and reviews[row.id]]
    rings.replace(connection, site.id, [row._replace(position=n) for n, row in enumerate(rows, 1)], reviews)
    return new


def _require(connection: Connection, site: Site, ring_id: str) -> RingRow:
    row = rings.get(connection, site.id, ring_id)
    if row is None:
        raise NotFound("This site has no such ring.")
    return row


def _describe(connection: Connection, site: Site, rows: Sequence[RingRow]) -> list[Ring]:
    by_ring = rings.reviews_of(connection, site.id, [row.id for row in rows])
    members = {review.account for own in by_ring.values() for review in own}
    totals = rings.review_counts(connection, site.id, members)
    described = []
    for row in rows:
        own, story = by_ring[row.id], row.story
        written = Counter(review.account for review in own)
        ring = Ring(
            row.id,
            label_of(own),
            story["strength"],
            story["evidence"],
            len(own),
            sum(review.label is None for review in own),
            [Member(account, count, totals.get(account, count)) for account, count in written.most_common()],
            [Target(**target) for target in story["products"]],
            [Day(**day) for day in story["timeline"]],
            datetime.fromtimestamp(row.found_at, UTC),
            datetime.fromtimestamp(row.seen_at, UTC),
        )
        described.append(ring)
    return described

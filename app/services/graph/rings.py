"""Rings as moderators see and decide them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection

from chaffwall.classifiers.graph.rings.story import Day, Target
from chaffwall.domain import Label
from chaffwall.errors import NotFound
from chaffwall.ids import new_id
from chaffwall.services.moderating import labels
from chaffwall.services.moderating.labels import Decision
from chaffwall.services.moderating.ring_holds import label_of
from chaffwall.store import audit
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.engine.paging import Page
from chaffwall.store.graph import rings
from chaffwall.store.graph.rings import RingRow
from chaffwall.store.row import Submission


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


def decide(db: Database, site: Site, ring_id: str, label: Label, actor: str) -> Decision:
    """Label all the ring's reviews in one decision. The members' other reviews are left as they are."""
    with db.write(site.id) as connection:
        ring = _require(connection, site, ring_id)
        ids = [review.id for review in rings.reviews_of(connection, site.id, [ring_id])[ring_id]]
        decision = labels.give_within(connection, site, "submission", dict.fromkeys(ids, label), actor)
        if not decision.labelled:  # a repeated request must not hide the decision that did the work
            return Decision(ring.decisions[-1] if ring.decisions else decision.id, 0)
        rings.set_decisions(connection, site.id, ring_id, [*ring.decisions, decision.id])
        audit.note(connection, site.id, actor, "ring.label", ring=ring_id, label=label, decision=decision.id)
    return decision


def undo(db: Database, site: Site, ring_id: str, actor: str) -> int:
    """Take the last decision back, and return how many labels that withdrew. Later labels on single reviews stay."""
    with db.read() as connection:
        decisions = _require(connection, site, ring_id).decisions
    for decision in reversed(decisions):
        withdrawn = labels.undo_decision(db, site, decision, actor)
        with db.write(site.id) as connection:
            standing = [other for other in _require(connection, site, ring_id).decisions if other != decision]
            rings.set_decisions(connection, site.id, ring_id, standing)
            if withdrawn:  # or else it had been taken back by its own id, and the one before it is the last
                audit.note(connection, site.id, actor, "ring.undo", ring=ring_id, decision=decision)
                return withdrawn
    return 0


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
            row, new = RingRow(new_id(), 0, now, now, [], story), new + 1
        rows.append(row)
        reviews[row.id] = ids
    rows += [row for row in earlier.values() if row.decisions and reviews[row.id]]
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

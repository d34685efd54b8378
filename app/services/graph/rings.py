"""Rings, tied accounts and bursts, as moderators see and decide them."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection

from chaffwall.classifiers.graph.rings.story import Day, Member, Target, group_label, tell
from chaffwall.classifiers.graph.wording import GroupKind
from chaffwall.domain import Label
from chaffwall.errors import NotFound
from chaffwall.services.decisions import groups
from chaffwall.services.decisions.making import Decided
from chaffwall.store import decisions, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.engine.paging import Page
from chaffwall.store.graph import products, rings
from chaffwall.store.graph.reviews import written
from chaffwall.store.graph.rings import Wanted
from chaffwall.store.row import Submission
from chaffwall.store.tables import Decision, RingRow

_RINGS = Wanted(bursts=False)


@dataclass(frozen=True)
class Ring:
    """A `ring`, one person's accounts (`ties`) or a `burst`.

    `label` is that of the `decision` that stands on it, or else the one that half of its reviews have.
    """

    id: str
    kind: GroupKind
    label: Label | None
    decision: str | None
    strength: float
    reviews: int
    undecided: int
    evidence: list[str]
    members: list[Member]
    products: list[Target]
    timeline: list[Day]
    found_at: datetime
    seen_at: datetime


def page(db: Database, site: Site, wanted: Wanted = _RINGS, *, cursor: int | None = None, limit: int) -> Page[Ring]:
    """The strongest first."""
    with db.read() as connection:
        rows, cursor = rings.page(connection, site.id, wanted, cursor=cursor, limit=limit)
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
        return list(map(groups.Member.of, submissions.by_id(connection, site.id, ids).values()))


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
    kind = db.ask(_require, site, ring_id).kind
    decision = decisions.new_decision(site.id, kind, label, actor, group_id=ring_id, note=note)
    return groups.decide(db, site, decision, lambda: members(db, site, ring_id), include=include, since=since)


def undo(db: Database, site: Site, ring_id: str, actor: str) -> Decision | None:
    """Take its last decision back. Later labels on single reviews stay."""
    return groups.undo(db, site, db.ask(_require, site, ring_id).kind, ring_id, actor)


def standing_decisions(connection: Connection, site_id: int, rows: Sequence[RingRow]) -> dict[str | None, Decision]:
    """By group, the latest that has not been undone."""
    by_kind = {kind: [row.id for row in rows if row.kind == kind] for kind in {row.kind for row in rows}}
    made = (each for kind, ids in by_kind.items() for each in decisions.on_groups(connection, site_id, kind, ids))
    return {decision.group_id: decision for decision in made}


def _require(connection: Connection, site: Site, ring_id: str) -> RingRow:
    row = rings.get(connection, site.id, ring_id)
    if row is None:
        raise NotFound("This site has no such ring or burst.")
    return row


def _describe(connection: Connection, site: Site, rows: Sequence[RingRow]) -> list[Ring]:
    by_ring = rings.reviews_of(connection, site.id, [row.id for row in rows])
    votes = [review.vote for own in by_ring.values() for review in own]
    accounts, targets = {vote.account for vote in votes if vote.account}, {vote.product for vote in votes}
    totals = {name: counts.total() for name, counts in written(connection, site.id, accounts).items()}
    tallies = products.tallies(connection, site.id, targets, with_removed=True)
    ratings = {target: sum(tally.values(), Counter[float | None]()) for target, tally in tallies.items()}
    titles, standing = products.titles(connection, site.id, targets), standing_decisions(connection, site.id, rows)
    described = []
    for row in rows:
        own, decision = by_ring[row.id], standing.get(row.id)
        labels = Counter[str | None](review.label for review in own)
        ring = Ring(
            row.id,
            row.kind,
            group_label(Counter([decision.action]) if decision else labels),
            decision.id if decision else None,
            row.strength,
            len(own),
            sum(not (review.label or review.removed) for review in own),
            *tell([review.vote for review in own], row.cause, totals, ratings, titles),
            datetime.fromtimestamp(row.found_at, UTC),
            datetime.fromtimestamp(row.seen_at, UTC),
        )
        described.append(ring)
    return described

"""The one path from records to stored verdicts, for every way in."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network
from itertools import count
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from chaffwall.classifiers.reviews.earlier import extend_activity
from chaffwall.domain import FileRecord, Record, parse_address
from chaffwall.ids import new_id
from chaffwall.services.verdicts import judging
from chaffwall.services.verdicts.identity import identify, repeated_version
from chaffwall.services.verdicts.judging import Arrival
from chaffwall.services.verdicts.recent import Recent
from chaffwall.services.verdicts.site_state import SiteStates
from chaffwall.services.webhooks import outbox
from chaffwall.store import labels, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Collision, Database
from chaffwall.store.graph import activity
from chaffwall.store.row import Submission
from chaffwall.store.submissions import history
from chaffwall.store.tables import LabelEvent

_ATTEMPTS = 4


class Offer(NamedTuple):
    """Records that one caller wants judged.

    `FileRecord`s are history: their labels are stored in `actor`'s name, a missing date stays missing, and one with
    no `external_id` is recognised by its `id` alone. In a dry run the records do not see each other.
    """

    site: Site
    records: Sequence[Record]
    dry_run: bool = False
    actor: str = "import"


class Outcome(NamedTuple):
    status: Literal["new", "edit", "retry", "dry_run"]
    submission: Submission


@dataclass(slots=True)
class _Plan:
    """One site's share of a batch. Each slot is a record's status and the id of the row that answers it."""

    site: Site
    slots: list[tuple[Literal["new", "edit", "retry", "dry_run"], str]] = field(default_factory=list)
    rows: dict[str, Submission] = field(default_factory=dict)
    arrivals: list[Arrival] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)
    founded_campaigns: list[str] = field(default_factory=list)
    actors: dict[str, str] = field(default_factory=dict)
    announces_holds: bool = False

    def outcomes(self) -> Iterator[Outcome]:
        return (Outcome(status, self.rows[row_id]) for status, row_id in self.slots)


class Pipeline:
    """Not thread-safe: a server reaches it through `Intake`."""

    def __init__(self, db: Database, proxies: Sequence[IPv4Network | IPv6Network] = ()) -> None:
        self.db, self._proxies = db, proxies
        self.states = SiteStates()
        self._recent = Recent()

    def judge(self, offers: Sequence[Offer], through: Database | None = None) -> list[list[Outcome]]:
        """Each offer's outcomes, in order. All that is to be stored is on disk, in one commit, when this returns."""
        for _ in range(_ATTEMPTS - 1):
            try:
                return self._judge(offers, through or self.db)
            except Collision:
                continue
        return self._judge(offers, through or self.db)

    def _judge(self, offers: Sequence[Offer], db: Database) -> list[list[Outcome]]:
        by_site: dict[Site, list[Offer]] = {}
        for offer in offers:
            by_site.setdefault(offer.site, []).append(offer)
        # Judging happens before the write lock is taken, so that several workers can do it at once.
        plans = [db.ask(self._plan, site, its_offers) for site, its_offers in by_site.items()]
        if writing := [plan for plan in plans if plan.actors]:
            with db.write(*(plan.site.id for plan in writing)) as connection:
                for plan in writing:
                    _store(connection, plan)
        outcomes = {plan.site: plan.outcomes() for plan in plans}
        return [[next(outcomes[offer.site]) for _ in offer.records] for offer in offers]

    def _plan(self, connection: Connection, site: Site, offers: Sequence[Offer]) -> _Plan:
        now = time.time()
        plan = _sort_out(connection, site, offers, now)
        for arrival in plan.arrivals if self._proxies else ():
            address = parse_address(arrival.record.ip or "")
            if address and any(address in proxy for proxy in self._proxies):
                arrival.item.network = None  # all its visitors would be taken for one
        if plan.arrivals:
            status = history.status(connection, site.id)
            state = self.states.get(connection, site.id, status.revision)
            self._recent.catch_up(connection, site.id, status.last_seq)
            judged = judging.judge(
                connection,
                site,
                state,
                self._recent,
                plan.arrivals,
                has_labels=status.has_labelled_submissions,
                now=now,
            )
            plan.rows.update((row.id, row) for row in judged.rows)
            plan.founded_campaigns = judged.founded_campaigns
            plan.announces_holds = state.announces_holds
        return plan


def _sort_out(connection: Connection, site: Site, offers: Sequence[Offer], now: float) -> _Plan:
    """Answers the retries, and lists the rest as arrivals."""
    entries = []
    for offer in offers:
        for record in offer.records:
            own_id = record.id if isinstance(record, FileRecord) and not offer.dry_run else None
            row_id = own_id or new_id()
            entries.append((offer, record, row_id, own_id, *identify(record, row_id, site.secret)))
    plan = _Plan(site, rows=submissions.by_id(connection, site.id, [entry[3] for entry in entries if entry[3]]))
    shared = [identity for offer, _, row_id, _, identity, _ in entries if identity != row_id and not offer.dry_run]
    versions = history.versions(connection, site.id, shared) if shared else {}
    unjudged: dict[str, Arrival] = {}  # the latest arrival of each identity in this batch

    for offer, record, row_id, _, identity, digest in entries:
        before: Arrival | Submission | None = None
        if not offer.dry_run:
            if row_id in plan.rows or row_id in plan.actors:
                plan.slots.append(("retry", row_id))
                continue
            before = unjudged.get(identity)
            if before and before.digest == digest:
                plan.slots.append(("retry", before.id))
                continue
            if before is None and (stored := versions.get(identity)):
                if repeated := repeated_version(record, digest, stored, now):
                    plan.rows[repeated.id] = repeated
                    plan.slots.append(("retry", repeated.id))
                    continue
                before = stored[-1]
        item = record.to_item(site.secret)
        if item.created_at is None and not isinstance(record, FileRecord):
            item.created_at = now
        is_edit = before is not None and record.external_id is not None
        edits_removed = is_edit and any(row.removed for row in versions.get(identity, ()))
        version = before.version + 1 if before else 1
        arrival = Arrival(record, item, row_id, identity, digest, version, is_edit, offer.dry_run, edits_removed)
        plan.arrivals.append(arrival)
        plan.slots.append(("dry_run" if offer.dry_run else "edit" if is_edit else "new", row_id))
        if not offer.dry_run:
            unjudged[identity], plan.actors[row_id] = arrival, offer.actor
            if before and is_edit:
                plan.superseded.append(before.id)
    return plan


def _store(connection: Connection, plan: _Plan) -> None:
    site_id = plan.site.id
    arrivals = [arrival for arrival in plan.arrivals if not arrival.dry_run]
    rows = [plan.rows[arrival.id] for arrival in arrivals]
    from_files = [(row.id, a.record) for a, row in zip(arrivals, rows, strict=True) if isinstance(a.record, FileRecord)]
    if from_files:
        rows = _label_imported(connection, plan.site, rows, dict(from_files), plan.actors)
        plan.rows.update((row.id, row) for row in rows)
    submissions.add(connection, rows)
    if plan.announces_holds:
        live = [row for a, row in zip(arrivals, rows, strict=True) if not isinstance(a.record, FileRecord)]
        outbox.announce_arrivals(connection, plan.site, live)
    if plan.superseded:
        earlier = submissions.by_id(connection, site_id, plan.superseded).values()
        submissions.change(connection, [(row, row.changed(superseded=True)) for row in earlier])
    if plan.founded_campaigns:
        submissions.found_campaigns(connection, site_id, plan.founded_campaigns)
    if reviews := [arrival.item for arrival in arrivals if arrival.item.kind == "review" and not arrival.is_edit]:
        # Read again under the lock: another worker may have extended this activity since they were judged.
        current = activity.load(
            connection, site_id, {item.account for item in reviews}, {item.target for item in reviews}
        )
        for review in reviews:
            extend_activity(review, current.accounts, current.products)
        activity.save(connection, site_id, current.accounts, current.products)


def _label_imported(
    connection: Connection,
    site: Site,
    rows: Sequence[Submission],
    records: Mapping[str, FileRecord],
    actors: Mapping[str, str],
) -> list[Submission]:
    """Rows that are about to be added, with the labels and removals that their file gave them."""
    decision, now = new_id(), time.time()
    numbers = count(labels.last_number(connection, site.id) + 1)
    events, labelled = [], []
    for row in rows:
        record = records.get(row.id)
        if record and (record.label or record.removed):
            number = next(numbers) if record.label else None
            if number:
                events.append(
                    LabelEvent(site.id, number, "submission", row.id, record.label, None, decision, actors[row.id], now)
                )
            row = row.changed(label=record.label, label_number=number, removed=record.removed)
        labelled.append(row)
    labels.append(connection, events)
    return labelled

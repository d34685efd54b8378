"""The one path from records to stored verdicts, for every way in."""

import logging
import time
from collections.abc import Collection, Mapping, Sequence
from ipaddress import IPv4Network, IPv6Network
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.classifiers.reviews.earlier import extend_activity
from chaffwall.domain import FileRecord, parse_address
from chaffwall.errors import Refusal
from chaffwall.services.verdicts import addresses, judging
from chaffwall.services.verdicts.recent import Recent
from chaffwall.services.verdicts.site_state import SiteStates
from chaffwall.services.verdicts.sorting import Offer, Plan, Status, sort_out
from chaffwall.services.webhooks import outbox
from chaffwall.store import decisions, labels, submissions
from chaffwall.store.access import sites
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Collision, Database
from chaffwall.store.graph import activity
from chaffwall.store.row import Submission
from chaffwall.store.submissions import history, used_tokens
from chaffwall.store.tables import Decision, MarkValue, Subject

__all__ = ["Offer", "Outcome", "Pipeline"]

log = logging.getLogger(__name__)

_ATTEMPTS = 4


class Outcome(NamedTuple):
    status: Status
    submission: Submission


class Pipeline:
    """Not thread-safe: a server reaches it through `Intake`."""

    def __init__(self, db: Database, proxies: Sequence[IPv4Network | IPv6Network] = ()) -> None:
        self.db, self._proxies = db, proxies
        self.states = SiteStates()
        self._recent = Recent()

    def twin(self) -> "Pipeline":
        """For another thread. It learns of this one's arrivals as another process would."""
        other = Pipeline(self.db, self._proxies)
        other.states = self.states
        return other

    def judge(
        self, offers: Sequence[Offer], through: Database | None = None, *, patience: float | None = None
    ) -> list[list[Outcome]]:
        """Each offer's outcomes, in order. All that is to be stored is on disk, in one commit, when this returns.

        A record that finds a fault in the filter is held, and costs the others nothing.
        """
        db = through or self.db
        try:
            return self._judge_until_stored(offers, db, patience, ())
        except Refusal:
            raise
        except Exception:
            if not (failing := self._failing(db, offers)):
                raise
        return self._judge_until_stored(offers, db, patience, failing)

    def _judge_until_stored(
        self, offers: Sequence[Offer], db: Database, patience: float | None, failing: Collection[int]
    ) -> list[list[Outcome]]:
        for _ in range(_ATTEMPTS - 1):
            try:
                return self._judge(offers, db, patience, failing)
            except Collision:
                continue
        return self._judge(offers, db, patience, failing)

    def _failing(self, db: Database, offers: Sequence[Offer]) -> set[int]:
        """The `id` of each record that cannot be judged alone either."""
        failing = set()
        for site, record in ((offer.site, record) for offer in offers for record in offer.records):
            try:
                db.ask(self._plan, site, [Offer(site, [record], dry_run=True)], ())
            except Refusal:
                raise
            except Exception:
                log.exception("A submission to site %s could not be judged, so it is held", site.name)
                failing.add(id(record))
        return failing

    def _judge(
        self, offers: Sequence[Offer], db: Database, patience: float | None, failing: Collection[int]
    ) -> list[list[Outcome]]:
        by_site: dict[Site, list[Offer]] = {}
        for offer in offers:
            by_site.setdefault(offer.site, []).append(offer)
        self._recent.begin()
        # Judging happens before the write lock is taken, so that several workers can do it at once.
        plans = [db.ask(self._plan, site, its_offers, failing) for site, its_offers in by_site.items()]
        if writing := [plan for plan in plans if plan.offers]:
            with db.write(*(plan.site.id for plan in writing), patience=patience) as connection:
                for plan in writing:
                    _store(connection, plan)
        self._recent.commit()
        outcomes = {plan.site: iter([Outcome(status, plan.rows[id_]) for status, id_ in plan.slots]) for plan in plans}
        return [[next(outcomes[offer.site]) for _ in offer.records] for offer in offers]

    def _plan(self, connection: Connection, site: Site, offers: Sequence[Offer], failing: Collection[int]) -> Plan:
        now = time.time()
        plan = sort_out(connection, site, offers, now)
        for arrival in plan.arrivals if self._proxies else ():
            address = parse_address(arrival.record.ip or "")
            if address and any(address in proxy for proxy in self._proxies):
                arrival.item.network = None  # all its visitors would be taken for one
        if plan.arrivals:
            status = history.status(connection, site.id)
            state = self.states.get(connection, site.id, status.revision)
            self._recent.catch_up(connection, site.id, status.last_seq)
            sound = plan.arrivals
            if failing:
                sound = [arrival for arrival in sound if id(arrival.record) not in failing]
                for arrival in (arrival for arrival in plan.arrivals if id(arrival.record) in failing):
                    plan.rows[arrival.id] = judging.held_unread(site, state, arrival, self._recent.origin, now)
            judged = judging.judge(
                connection,
                site,
                state,
                self._recent,
                sound,
                has_labels=status.has_labelled_submissions,
                now=now,
            )
            plan.rows.update((row.id, row) for row in judged.rows)
            plan.founded_campaigns = judged.founded_campaigns
            plan.new_domains, plan.used_tokens = judged.new_domains, judged.used_tokens
            plan.had_tokens, plan.announces_holds = state.has_tokens, state.announces_holds
        return plan


def _store(connection: Connection, plan: Plan) -> None:
    site_id = plan.site.id
    arrivals = [arrival for arrival in plan.arrivals if not arrival.dry_run]
    if plan.edited:
        _require_unchanged(connection, plan)
    by_offer: dict[int, list[tuple[str, FileRecord]]] = {}
    for arrival in arrivals:
        if isinstance(arrival.record, FileRecord):
            by_offer.setdefault(id(plan.offers[arrival.id]), []).append((arrival.id, arrival.record))
    for records in by_offer.values():
        offer = plan.offers[records[0][0]]
        if offer.confirm:
            offer.confirm(connection)
        _decide_as_files_do(connection, plan, offer.decision, dict(records))
    rows = [plan.rows[arrival.id] for arrival in arrivals]
    submissions.add(connection, rows)
    if plan.announces_holds:
        live = [row for a, row in zip(arrivals, rows, strict=True) if not isinstance(a.record, FileRecord)]
        outbox.announce_arrivals(connection, plan.site, live)
    if plan.superseded:
        earlier = submissions.by_id(connection, site_id, plan.superseded).values()
        submissions.change(connection, [(row, row.changed(superseded=True)) for row in earlier])
    if plan.used_tokens:
        used_tokens.add(connection, plan.used_tokens)
        if not plan.had_tokens:
            sites.revise(connection, site_id)  # so that every worker learns of the site's first
    if plan.new_domains:
        addresses.remember(connection, site_id, plan.new_domains)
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


def _require_unchanged(connection: Connection, plan: Plan) -> None:
    """An edit was judged by what moderators had made of its earlier versions. If that changed, it is judged again."""
    present = history.versions(connection, plan.site.id, plan.edited)
    if any(present.get(identity, []) != versions for identity, versions in plan.edited.items()):
        raise Collision("A moderator decided this while its edit was being judged. Try again.")


def _decide_as_files_do(
    connection: Connection, plan: Plan, decision: Decision | None, records: Mapping[str, FileRecord]
) -> None:
    """Gives the rows that are about to be added the labels and removals of their records."""
    entries: list[tuple[Subject, str, MarkValue, None]] = []
    for id_, record in records.items():
        entries += [("submission", id_, record.label, None)] if record.label else []
        entries += [("removal", id_, "removed", None)] if record.removed else []
    if decision is None and not entries:
        return
    decision = decision or decisions.new_decision(
        plan.site.id, "import", "import", f"{decisions.IMPORT_BY}a program"
    )._replace(state="made")
    decisions.count(connection, decision, len(records), len(records))
    events = labels.append(connection, plan.site.id, entries, decision.id, decision.actor, decision.at)
    numbers = {event.subject_id: event.number for event in events if event.subject == "submission"}
    import_id = decision.id if decision.kind == "import" else None
    for id_, record in records.items():
        marked = {"label": record.label, "label_number": numbers.get(id_), "removed": record.removed}
        plan.rows[id_] = plan.rows[id_].changed(**marked, import_id=import_id)

"""The one path from records to stored verdicts, for every way in."""

import logging
import time
from collections.abc import Collection, Mapping, Sequence
from ipaddress import IPv4Network, IPv6Network
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.domain import parse_address
from chaffwall.errors import Refusal
from chaffwall.services.verdicts import judging, storing
from chaffwall.services.verdicts.background import Share
from chaffwall.services.verdicts.plan import Offer, Plan, Status
from chaffwall.services.verdicts.recent import Recent
from chaffwall.services.verdicts.site_state import SiteStates
from chaffwall.services.verdicts.sorting import sort_out
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Collision, Database
from chaffwall.store.row import Submission
from chaffwall.store.submissions import history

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
                db.ask(self._plan, {site: [Offer(site, [record], dry_run=True)]}, ())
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
        plans = db.ask(self._plan, by_site, failing)
        if writing := [plan for plan in plans if plan.offers]:
            with db.write(*(plan.site.id for plan in writing), patience=patience) as connection:
                storing.store(connection, writing)
        self._recent.commit()
        outcomes = {plan.site: iter([Outcome(status, plan.rows[id_]) for status, id_ in plan.slots]) for plan in plans}
        return [[next(outcomes[offer.site]) for _ in offer.records] for offer in offers]

    def _plan(
        self, connection: Connection, by_site: Mapping[Site, Sequence[Offer]], failing: Collection[int]
    ) -> list[Plan]:
        now = time.time()
        plans = [sort_out(connection, site, offers, now) for site, offers in by_site.items()]
        shares = [self._share(connection, plan, failing, now) for plan in plans if plan.arrivals]
        judging.judge(connection, shares, self._recent, now)
        return plans

    def _share(self, connection: Connection, plan: Plan, failing: Collection[int], now: float) -> Share:
        site = plan.site
        for arrival in plan.arrivals if self._proxies else ():
            address = parse_address(arrival.record.ip or "")
            if address and any(address in proxy for proxy in self._proxies):
                arrival.item.network = None  # all its visitors would be taken for one
        status = history.status(connection, site.id)
        state = self.states.get(connection, site.id, status.revision)
        self._recent.catch_up(connection, site.id, status.last_seq)
        plan.had_tokens, plan.announces_holds = state.has_tokens, state.announces_holds
        sound = plan.arrivals
        if failing:
            sound = [arrival for arrival in sound if id(arrival.record) not in failing]
            for arrival in (arrival for arrival in plan.arrivals if id(arrival.record) in failing):
                plan.rows[arrival.id] = judging.held_unread(site, state, arrival, self._recent.origin, now)
        return Share(plan, state, sound, status.has_labelled_submissions)

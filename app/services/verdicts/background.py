"""What a site already knows that bears on its arrivals: labels, accounts, activity and form tokens."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.classifiers.item import PUBLIC_KINDS
from chaffwall.classifiers.reviews.earlier import extend_activity
from chaffwall.classifiers.text.reading import Reading
from chaffwall.services.access.sites import MAX_ADDRESSES
from chaffwall.services.verdicts import addresses
from chaffwall.services.verdicts.evidence import form_evidence, rules, trust
from chaffwall.services.verdicts.evidence.findings import Finding
from chaffwall.services.verdicts.plan import Arrival, Plan
from chaffwall.services.verdicts.site_state import SiteState
from chaffwall.services.verdicts.text_marks import can_have_copies
from chaffwall.store import accounts
from chaffwall.store.access.sites import Site
from chaffwall.store.graph import activity
from chaffwall.store.submissions import history


class Share(NamedTuple):
    """One site's arrivals in a batch."""

    plan: Plan
    state: SiteState
    arrivals: Sequence[Arrival]  # those that can be judged
    has_labels: bool


class Known(NamedTuple):
    accounts: dict[str, accounts.Account]
    activity: activity.Known
    labelled_texts: dict[int, history.LabelledText]
    spam_by_band: dict[int, list[tuple[bytes, bool]]]
    vouched: dict[str, trust.Vouched]
    of_tokens: dict[str, Finding | None]  # by submission
    newcomers: Collection[str]  # submissions with a link, whose authors have nothing published


def look_up(connection: Connection, share: Share, readings: Sequence[Reading], now: float) -> Known:
    """It also gives each arrival's item the history that detectors read."""
    plan, state, arrivals, has_labels = share
    site, items = plan.site, [arrival.item for arrival in arrivals]
    for arrival in arrivals:
        arrival.item.own_domains = own = addresses.with_those_of(arrival.record, state.own_domains)
        if own is not state.own_domains and not arrival.dry_run and len(state.own_domains) < MAX_ADDRESSES:
            plan.new_domains |= own
    of_tokens: dict[str, Finding | None] = {}
    if state.has_tokens or any(arrival.record.form_token for arrival in arrivals):
        sent = {a.id: form_evidence.Sent(a.record, a.identity, a.is_edit, a.dry_run) for a in arrivals}
        of_tokens, plan.used_tokens = form_evidence.weigh(connection, site, state.form_key, sent, now)
    reviews = [item for item in items if item.kind == "review"]
    bands = [band for reading in readings if can_have_copies(reading) for band in reading.bands] if has_labels else []
    authors = accounts.named(connection, site.id, {item.account for item in items if item.account})
    known = Known(
        authors,
        activity.load(connection, site.id, {item.account for item in reviews}, {item.target for item in reviews}),
        history.labelled_texts(connection, site.id, [each.fingerprint for each in readings]) if has_labels else {},
        history.spam_by_band(connection, site.id, bands) if bands else {},
        trust.vouched_for(connection, site.id, [author for author in authors.values() if author.label == "ham"]),
        of_tokens,
        _newcomers_with_links(connection, site, arrivals, readings) if state.settings.hold_first_links else (),
    )
    for arrival in arrivals:
        _add_history(arrival, known)
    return known


def _newcomers_with_links(
    connection: Connection, site: Site, arrivals: Sequence[Arrival], readings: Sequence[Reading]
) -> set[str]:
    linked = [
        arrival
        for arrival, reading in zip(arrivals, readings, strict=True)
        if arrival.item.kind in PUBLIC_KINDS and rules.links_away(arrival.item, reading)
    ]
    known = history.with_published(connection, site.id, {arrival.item.account for arrival in linked} - {None})
    return {arrival.id for arrival in linked if arrival.item.account not in known}


def _add_history(arrival: Arrival, known: Known) -> None:
    item = arrival.item
    account = known.accounts.get(item.account or "")
    if account:
        item.profile = account.complete(item.profile)
    if item.kind == "review":
        extend_activity(
            item, known.activity.accounts, known.activity.products, keep=not (arrival.dry_run or arrival.is_edit)
        )

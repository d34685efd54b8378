"""From a site's new arrivals to the rows that record their verdicts. Nothing here writes."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson
from sqlalchemy import Connection

from chaffwall.classifiers.explanation import waiting_reason
from chaffwall.classifiers.graph.arrival.opinion import assess_arrival
from chaffwall.classifiers.item import Item, Reason
from chaffwall.classifiers.model import Assessment
from chaffwall.classifiers.reviews.admissions import admission
from chaffwall.classifiers.reviews.earlier import extend_activity
from chaffwall.classifiers.reviews.ensemble import MIN_LABELS
from chaffwall.classifiers.text.reading import Reading, failed_reading, read
from chaffwall.classifiers.text_models.registry import TEXT_DETECTORS
from chaffwall.domain import Record
from chaffwall.services.access.sites import MAX_ADDRESSES
from chaffwall.services.verdicts import addresses, form_evidence, rules, trust
from chaffwall.services.verdicts.findings import Finding, decide
from chaffwall.services.verdicts.recent import Recent, Repeats
from chaffwall.services.verdicts.site_state import SiteState
from chaffwall.services.verdicts.text_marks import TextMarks, can_have_copies, marks_of
from chaffwall.store import accounts
from chaffwall.store.access.sites import Site
from chaffwall.store.graph import activity
from chaffwall.store.row import UNREADABLE, Submission, columns_of, folder_of, stored_reasons
from chaffwall.store.submissions import history
from chaffwall.store.submissions.history import Sighting
from chaffwall.store.tables import UsedToken

_UNREADABLE = Finding(
    UNREADABLE, "The filter failed on this, so it was not checked. The log has the cause.", holds=True
)


class Arrival(NamedTuple):
    """A record that is new or edited."""

    record: Record
    item: Item
    id: str
    identity: str
    digest: str
    version: int
    is_edit: bool
    dry_run: bool
    edits_removed: bool


@dataclass(slots=True)
class Judged:
    rows: list[Submission] = field(default_factory=list)
    founded_campaigns: list[str] = field(default_factory=list)
    new_domains: set[str] = field(default_factory=set)  # of the site's own
    used_tokens: list[UsedToken] = field(default_factory=list)


class _Known(NamedTuple):
    accounts: dict[str, accounts.Account]
    activity: activity.Known
    labelled_texts: dict[int, history.LabelledText]
    spam_by_band: dict[int, list[tuple[bytes, bool]]]
    vouched: dict[str, trust.Vouched]


def judge(
    connection: Connection,
    site: Site,
    state: SiteState,
    recent: Recent,
    arrivals: Sequence[Arrival],
    *,
    has_labels: bool,
    now: float,
) -> Judged:
    items = [arrival.item for arrival in arrivals]
    readings = read(items)
    known = _look_up(connection, site, items, readings, has_labels)
    judged = Judged()
    for arrival in arrivals:
        _add_history(arrival, known)
        arrival.item.own_domains = own = addresses.with_those_of(arrival.record, state.own_domains)
        if own is not state.own_domains and not arrival.dry_run and len(state.own_domains) < MAX_ADDRESSES:
            judged.new_domains |= own
    of_tokens: dict[str, Finding | None] = {}
    if state.has_tokens or any(arrival.record.form_token for arrival in arrivals):
        sent = {a.id: form_evidence.Sent(a.record, a.identity, a.is_edit, a.dry_run) for a in arrivals}
        of_tokens, judged.used_tokens = form_evidence.weigh(connection, site, state.form_key, sent, now)
    newcomers = _newcomers_with_links(connection, site, arrivals, readings) if state.settings.hold_first_links else ()
    if state.lists and state.lists.excuses_anything:
        shown = [state.lists.without_allowed(item, reading) for item, reading in zip(items, readings, strict=True)]
        shown_readings = read(shown)
    else:
        shown, shown_readings = items, readings
    assessments = state.live.model.assess(shown, shown_readings)
    if not state.live.model.has_ensemble and any(item.kind == "review" for item in items):
        waiting = waiting_reason(state.reviews_needed(connection, site.id) if has_labels else MIN_LABELS)
        for item, assessment in zip(items, assessments, strict=True):
            assessment.reasons.extend([waiting] * (item.kind == "review"))

    for arrival, reading, assessment in zip(arrivals, readings, assessments, strict=True):
        record, item = arrival.record, arrival.item
        marks = marks_of(reading)
        sighting = Sighting(
            arrival.id, arrival.identity, None, marks.bands, marks.signature, marks.linked,
            item.target, item.account, item.network, record.author_name, record.author_url, item.created_at,
        )  # fmt: skip
        repeats = recent.see(site.id, sighting, remember=not arrival.dry_run, own_domains=item.own_domains)
        if (labelled := known.labelled_texts.get(reading.fingerprint)) and labelled.label == "ham" and reading.tokens:
            by_text = recent.see_approved(site.id, sighting, reading.fingerprint, remember=not arrival.dry_run)
            repeats = repeats._replace(by_text=by_text)
        if repeats.campaign and repeats.founds_campaign and not arrival.dry_run:
            judged.founded_campaigns.append(repeats.campaign)
        findings = _findings(arrival, reading, state, known, repeats, of_tokens.get(arrival.id))
        if reading.has_failed:
            findings.insert(0, _UNREADABLE)
        if arrival.id in newcomers:
            findings.append(rules.FIRST_LINK)
        _add_graph(item, known.activity, assessment, findings, state)
        judged.rows.append(_row(site, state, arrival, marks, repeats, assessment, findings, recent.origin, now))
    return judged


def held_unread(site: Site, state: SiteState, arrival: Arrival, origin: int, now: float) -> Submission:
    """The row of an arrival on which `judge` raises."""
    abstention = Assessment(0.0, dict.fromkeys((*TEXT_DETECTORS, "ensemble", "account", "graph", "ddf")), [])
    marks = marks_of(failed_reading(arrival.item))
    return _row(site, state, arrival, marks, Repeats(), abstention, [_UNREADABLE], origin, now)


def _look_up(
    connection: Connection, site: Site, items: list[Item], readings: list[Reading], has_labels: bool
) -> _Known:
    reviews = [item for item in items if item.kind == "review"]
    bands = [band for reading in readings if can_have_copies(reading) for band in reading.bands] if has_labels else []
    authors = accounts.named(connection, site.id, {item.account for item in items if item.account})
    return _Known(
        authors,
        activity.load(connection, site.id, {item.account for item in reviews}, {item.target for item in reviews}),
        history.labelled_texts(connection, site.id, [reading.fingerprint for reading in readings])
        if has_labels
        else {},
        history.spam_by_band(connection, site.id, bands) if bands else {},
        trust.vouched_for(connection, site.id, [author for author in authors.values() if author.label == "ham"]),
    )


def _newcomers_with_links(
    connection: Connection, site: Site, arrivals: Sequence[Arrival], readings: Sequence[Reading]
) -> set[str]:
    linked = [
        arrival
        for arrival, reading in zip(arrivals, readings, strict=True)
        if arrival.item.kind in ("comment", "review") and rules.links_away(arrival.item, reading)
    ]
    known = history.with_published(connection, site.id, {arrival.item.account for arrival in linked} - {None})
    return {arrival.id for arrival in linked if arrival.item.account not in known}


def _add_history(arrival: Arrival, known: _Known) -> None:
    item = arrival.item
    account = known.accounts.get(item.account or "")
    if account:
        item.profile = account.complete(item.profile)
    if item.kind == "review":
        extend_activity(
            item, known.activity.accounts, known.activity.products, keep=not (arrival.dry_run or arrival.is_edit)
        )


def _findings(
    arrival: Arrival, reading: Reading, state: SiteState, known: _Known, repeats: Repeats, of_token: Finding | None
) -> list[Finding]:
    """In order of rank, since the first that settles decides."""
    record, item = arrival.record, arrival.item
    found: list[Finding | None] = []
    if record.user_role or record.honeypot:
        found += (form_evidence.sparing_autofill(record, of_token, each) for each in rules.of_form(record))
    found.append(of_token)
    if state.lists:
        found += state.lists.findings(record, reading)
    account = known.accounts.get(item.account or "")
    if arrival.edits_removed:
        found.append(Finding("removed", "A moderator removed an earlier version of this.", holds=True))
    repeated = list(rules.of_repeats(item, reading, repeats)) if any(repeats) else []
    if labelled := known.labelled_texts.get(reading.fingerprint):
        is_barred = arrival.edits_removed or of_token or (account and account.label == "spam")
        if labelled.label == "spam":
            found.append(rules.of_label(item, reading, labelled))
        elif not (is_barred or any(finding.signal == "pace" for finding in repeated)):
            approval = rules.of_label(item, reading, labelled)
            borrowed = approval and rules.of_borrowed_approval(
                item, labelled, state.live.model, state.thresholds["comment"].hold
            )
            found.append(borrowed or approval)
    elif known.spam_by_band and can_have_copies(reading):
        found.append(rules.of_known_spam(reading, known.spam_by_band))
    if account and account.label != "ham":
        found.append(rules.of_author(record, account))
    found += repeated
    if item.kind == "review" and (admitted := admission(reading.prose, item.rating)):
        found.append(Finding("admission", admitted, holds=True))
    # Trust is how a moderator lets a regular comment without JavaScript.
    holding = (finding for finding in found if finding and finding.holds and finding != form_evidence.MISSING)
    if account and account.label == "ham" and not any(holding):
        found.append(trust.of_trusted(record, item, reading, known.vouched[account.account]))
    return [finding for finding in found if finding]


def _add_graph(
    item: Item, known: activity.Known, assessment: Assessment, findings: list[Finding], state: SiteState
) -> None:
    signals = assessment.signals
    if item.kind != "review":
        signals["graph"] = signals["ddf"] = None
        return
    opinion = assess_arrival(
        item, known.account_notes.get(item.account or ""), known.product_notes.get(item.target or "")
    )
    signals["graph"], signals["ddf"] = opinion.graph, opinion.ddf
    if opinion.reasons:
        verdict, _, hold_score, _ = decide(assessment.score, findings, state.thresholds[item.kind])
        findings += (Finding(signal, text, holds=True) for signal, text in opinion.reasons)
        if verdict == "ham" and hold_score > -math.inf:  # so nothing else holds it, or lets it through
            findings.append(Finding("scan", "A graph scan publishes it if hindsight shows no cause."))


def _row(
    site: Site,
    state: SiteState,
    arrival: Arrival,
    marks: TextMarks,
    repeats: Repeats,
    assessment: Assessment,
    findings: list[Finding],
    origin: int,
    now: float,
) -> Submission:
    record, item, settings = arrival.record, arrival.item, state.settings
    judged, score, hold_score, spam_score = decide(assessment.score, findings, state.thresholds[item.kind])
    verdict = "ham" if settings.watch_only else judged
    reasons = [*(Reason(finding.signal, finding.text) for finding in findings), *assessment.reasons]
    if verdict != judged:
        reasons.insert(0, Reason("watch_only", f"Watch-only mode: the verdict would have been {judged}."))
    sampled = judged == "ham" and random.random() < settings.sample_rate
    return Submission(
        id=arrival.id,
        site_id=site.id,
        identity=arrival.identity,
        version=arrival.version,
        digest=arrival.digest,
        origin=origin,
        received_at=now,
        created_at=item.created_at,
        kind=item.kind,
        account=item.account,
        network=item.network,
        mailbox=item.mailbox,
        campaign=repeats.campaign,
        judged=judged,
        verdict=verdict,
        score=round(score, 6),
        hold_score=hold_score,
        spam_score=spam_score,
        watch_only=settings.watch_only,
        sampled=sampled,
        label=None,
        label_number=None,
        removed=False,
        superseded=False,
        folder=folder_of(verdict, None, sampled, False, False),
        model=state.live.id,
        signals=orjson.dumps(assessment.signals, option=orjson.OPT_SERIALIZE_NUMPY).decode(),
        reasons=stored_reasons(reasons),
        **marks._asdict(),
        **columns_of(record),
    )

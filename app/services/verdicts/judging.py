"""From a site's new arrivals to the rows that record their verdicts. Nothing here writes."""

import random
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson
from sqlalchemy import Connection

from chaffwall.classifiers.activity import extend_trails
from chaffwall.classifiers.graph.arrival.opinion import assess_arrival
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.model import Assessment
from chaffwall.classifiers.text.reading import Reading, read
from chaffwall.domain import Record
from chaffwall.services.verdicts import rules
from chaffwall.services.verdicts.findings import Finding, decide
from chaffwall.services.verdicts.recent import Echo, Recent
from chaffwall.services.verdicts.site_state import SiteState
from chaffwall.store import accounts
from chaffwall.store.access.sites import Site
from chaffwall.store.graph import activity as trails
from chaffwall.store.submissions import history
from chaffwall.store.submissions.history import Sighting
from chaffwall.store.submissions.row import Submission, folder_of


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


class _Known(NamedTuple):
    accounts: dict[str, accounts.Account]
    trails: trails.Trails
    labelled_texts: dict[int, history.LabelledText]
    spam_by_band: dict[int, list[tuple[bytes, bool]]]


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
    for arrival in arrivals:
        _add_history(arrival, known)
    if state.lists and state.lists.excuses_anything:
        shown = [state.lists.without_allowed(item, reading) for item, reading in zip(items, readings, strict=True)]
        shown_readings = read(shown)
    else:
        shown, shown_readings = items, readings
    assessments = state.live.model.assess(shown, shown_readings)

    judged = Judged()
    for arrival, reading, assessment in zip(arrivals, readings, assessments, strict=True):
        record, item = arrival.record, arrival.item
        bands = array("q", reading.bands).tobytes() if rules.can_have_copies(reading) else b""
        sighting = Sighting(
            arrival.id, arrival.identity, None, bands, reading.signature if bands else b"", rules.is_linked(reading),
            item.target, item.account, item.network, record.author_name, item.created_at,
        )  # fmt: skip
        echo = recent.see(site.id, sighting, remember=not arrival.dry_run)
        if echo.campaign and echo.founds_campaign and not arrival.dry_run:
            judged.founded_campaigns.append(echo.campaign)
        findings = _findings(arrival, reading, state, known, echo)
        _add_graph(item, known.trails, assessment, findings)
        judged.rows.append(
            _row(site, state, arrival, reading, sighting, echo, assessment, findings, recent.origin, now)
        )
    return judged


def _look_up(
    connection: Connection, site: Site, items: list[Item], readings: list[Reading], has_labels: bool
) -> _Known:
    reviews = [item for item in items if item.kind == "review"]
    bands = (
        [band for reading in readings if rules.can_have_copies(reading) for band in reading.bands] if has_labels else []
    )
    return _Known(
        accounts.named(connection, site.id, {item.account for item in items if item.account}),
        trails.load(connection, site.id, {item.account for item in reviews}, {item.target for item in reviews}),
        history.labelled_texts(connection, site.id, [reading.fingerprint for reading in readings])
        if has_labels
        else {},
        history.spam_by_band(connection, site.id, bands) if bands else {},
    )


def _add_history(arrival: Arrival, known: _Known) -> None:
    item = arrival.item
    account = known.accounts.get(item.account or "")
    if account:
        item.profile = account.complete(item.profile)
    if item.kind == "review":
        extend_trails(item, known.trails.accounts, known.trails.products, keep=not (arrival.dry_run or arrival.is_edit))


def _findings(arrival: Arrival, reading: Reading, state: SiteState, known: _Known, echo: Echo) -> list[Finding]:
    """In order of rank, since the first that settles decides."""
    record, item = arrival.record, arrival.item
    found: list[Finding | None] = []
    if record.user_role or record.honeypot:
        found += rules.of_form(record)
    if state.lists:
        found += state.lists.findings(record, reading)
    account = known.accounts.get(item.account or "")
    if arrival.edits_removed:
        found.append(Finding("removed", "A moderator removed an earlier version of this.", holds=True))
    if labelled := known.labelled_texts.get(reading.fingerprint):
        if labelled.label == "spam" or not (arrival.edits_removed or (account and account.label == "spam")):
            found.append(rules.of_label(item, reading, labelled))
    elif known.spam_by_band and rules.can_have_copies(reading):
        found.append(rules.of_known_spam(reading, known.spam_by_band))
    if account:
        found.append(rules.of_author(record, account))
    if echo.copies or echo.by_account or echo.by_network:
        found += rules.of_echo(item, reading, echo)
    return [finding for finding in found if finding]


def _add_graph(item: Item, known: trails.Trails, assessment: Assessment, findings: list[Finding]) -> None:
    signals = assessment.signals
    if item.kind != "review":
        signals["graph"] = signals["ddf"] = None
        return
    opinion = assess_arrival(
        item, known.account_beliefs.get(item.account or ""), known.product_beliefs.get(item.target or "")
    )
    signals["graph"], signals["ddf"] = opinion.graph, opinion.ddf
    findings += (Finding(signal, text, holds=opinion.hold) for signal, text in opinion.reasons)


def _row(
    site: Site,
    state: SiteState,
    arrival: Arrival,
    reading: Reading,
    sighting: Sighting,
    echo: Echo,
    assessment: Assessment,
    findings: list[Finding],
    origin: int,
    now: float,
) -> Submission:
    record, item, settings = arrival.record, arrival.item, state.settings
    judged, score, hold_score, spam_score = decide(assessment.score, findings, state.thresholds[item.kind])
    verdict = "ham" if settings.watch_only else judged
    reasons = [{"signal": said[0], "text": said[1]} for said in (*findings, *assessment.reasons)]
    if verdict != judged:
        reasons.insert(0, {"signal": "watch_only", "text": f"Watch-only mode: the verdict would have been {judged}."})
    sampled = judged == "ham" and random.random() < settings.sample_rate
    signals = orjson.dumps(assessment.signals, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    profile = None if record.profile is None else orjson.dumps(record.profile).decode()
    values = (
        arrival.id, site.id, arrival.identity, arrival.version, arrival.digest, origin, now, item.created_at,
        item.kind, item.account, item.network, reading.fingerprint, sighting.linked, echo.campaign,
        judged, verdict, round(score, 6), settings.watch_only, sampled,
        None, None, False, False, folder_of(verdict, None, sampled, False, False),  # no moderator has acted yet
        sighting.signature, sighting.bands, state.live.id, signals, orjson.dumps(reasons).decode(), profile,
        record.rating, record.verified, record.external_id, record.target_id, record.author_id, record.author_name,
        record.author_email, record.author_url, record.user_role, record.ip, record.user_agent, record.device_id,
        record.honeypot, record.title, record.content, record.context, hold_score, spam_score,
    )  # fmt: skip
    return Submission._make(values)  # by position, which is several times faster than by name

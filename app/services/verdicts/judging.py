"""From new arrivals to the rows that record their verdicts. Nothing here writes."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import islice

import orjson
from sqlalchemy import Connection

from chaffwall.classifiers.explanation import waiting_reason
from chaffwall.classifiers.graph.arrival.opinion import assess_arrival
from chaffwall.classifiers.item import Item, Reason
from chaffwall.classifiers.model import Assessment, Model
from chaffwall.classifiers.reviews.admissions import admission
from chaffwall.classifiers.reviews.ensemble import MIN_LABELS
from chaffwall.classifiers.text.reading import Reading, failed_reading, read
from chaffwall.classifiers.text_models.registry import TEXT_DETECTORS
from chaffwall.services.verdicts.background import Known, Share, look_up
from chaffwall.services.verdicts.evidence import form_evidence, honeypot, rules, trust
from chaffwall.services.verdicts.evidence.findings import Finding, decide
from chaffwall.services.verdicts.plan import Arrival
from chaffwall.services.verdicts.recent import Recent, Repeats
from chaffwall.services.verdicts.site_state import SiteState
from chaffwall.services.verdicts.text_marks import TextMarks, can_have_copies, marks_of
from chaffwall.store.access.sites import Site
from chaffwall.store.graph import activity
from chaffwall.store.row import UNREADABLE, Submission, folder_of, sent_columns, stored_reasons
from chaffwall.store.submissions.history import Sighting

_UNREADABLE = Finding(
    UNREADABLE, "The filter failed on this, so it was not checked. The log has the cause.", holds=True
)


def judge(connection: Connection, shares: Sequence[Share], recent: Recent, now: float) -> None:
    """Gives each plan its rows. All sites' texts are read together, and scored together where they share a model."""
    unclaimed = iter(read([arrival.item for share in shares for arrival in share.arrivals]))
    readings = [list(islice(unclaimed, len(share.arrivals))) for share in shares]
    known = [look_up(connection, share, its, now) for share, its in zip(shares, readings, strict=True)]
    assessed = _assess(shares, readings)
    for share, its_readings, its_known in zip(shares, readings, known, strict=True):
        assessments = list(islice(assessed[share.state.live.id], len(share.arrivals)))
        _tell_of_waiting(connection, share, assessments)
        _conclude(share, its_readings, its_known, assessments, recent, now)


def _assess(shares: Sequence[Share], readings: Sequence[list[Reading]]) -> dict[str, Iterator[Assessment]]:
    """By model, in the order of the shares."""
    shown: dict[str, tuple[Model, list[Item], list[Reading]]] = {}
    for (_, state, arrivals, _), its_readings in zip(shares, readings, strict=True):
        items = [arrival.item for arrival in arrivals]
        if state.lists and state.lists.excuses_anything:
            excused = list(map(state.lists.without_allowed, items, its_readings))
            items, its_readings = excused, its_readings if excused == items else read(excused)
        _, all_items, all_readings = shown.setdefault(state.live.id, (state.live.model, [], []))
        all_items += items
        all_readings += its_readings
    return {id_: iter(model.assess(items, texts)) for id_, (model, items, texts) in shown.items()}


def _tell_of_waiting(connection: Connection, share: Share, assessments: Sequence[Assessment]) -> None:
    plan, state, arrivals, has_labels = share
    of_reviews = [each for arrival, each in zip(arrivals, assessments, strict=True) if arrival.item.kind == "review"]
    if of_reviews and not state.live.model.has_ensemble:
        waiting = waiting_reason(state.reviews_needed(connection, plan.site.id) if has_labels else MIN_LABELS)
        for assessment in of_reviews:
            assessment.reasons.append(waiting)


def _conclude(
    share: Share, readings: list[Reading], known: Known, assessments: list[Assessment], recent: Recent, now: float
) -> None:
    plan, site, state = share.plan, share.plan.site, share.state
    for arrival, reading, assessment in zip(share.arrivals, readings, assessments, strict=True):
        record, item = arrival.record, arrival.item
        marks = marks_of(reading)
        posted_at = None if record.has_only_a_date else item.created_at  # a date says nothing about haste
        sighting = Sighting(
            arrival.id, arrival.identity, None, marks.bands, marks.signature, marks.linked,
            item.target, item.account, item.network, record.author_name, record.author_url, posted_at,
        )  # fmt: skip
        repeats = recent.see(site.id, sighting, remember=not arrival.dry_run, own_domains=item.own_domains)
        if (labelled := known.labelled_texts.get(reading.fingerprint)) and labelled.label == "ham" and reading.tokens:
            by_text = recent.see_approved(site.id, sighting, reading.fingerprint, remember=not arrival.dry_run)
            repeats = repeats._replace(by_text=by_text)
        if repeats.campaign and repeats.founds_campaign and not arrival.dry_run:
            plan.founded_campaigns.append(repeats.campaign)
        findings = _findings(arrival, reading, state, known, repeats)
        if reading.has_failed:
            findings.insert(0, _UNREADABLE)
        if arrival.id in known.newcomers:
            findings.append(rules.FIRST_LINK)
        _add_graph(arrival, known.activity, assessment, findings, state)
        plan.rows[arrival.id] = _row(site, state, arrival, marks, repeats, assessment, findings, recent.origin, now)


def held_unread(site: Site, state: SiteState, arrival: Arrival, origin: int, now: float) -> Submission:
    """The row of an arrival on which `judge` raises."""
    abstention = Assessment(0.0, dict.fromkeys((*TEXT_DETECTORS, "ensemble", "account", "graph", "ddf")), [])
    marks = marks_of(failed_reading(arrival.item))
    return _row(site, state, arrival, marks, Repeats(), abstention, [_UNREADABLE], origin, now)


def _findings(arrival: Arrival, reading: Reading, state: SiteState, known: Known, repeats: Repeats) -> list[Finding]:
    """In order of rank, since the first that settles decides."""
    record, item, of_token = arrival.record, arrival.item, known.of_tokens.get(arrival.id)
    found: list[Finding | None] = []
    if record.user_role or record.honeypot:
        found += rules.of_staff(record), honeypot.of_honeypot(record, of_token)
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
    arrival: Arrival, known: activity.Known, assessment: Assessment, findings: list[Finding], state: SiteState
) -> None:
    item, signals = arrival.item, assessment.signals
    if item.kind != "review":
        signals["graph"] = signals["ddf"] = None
        return
    opinion = assess_arrival(
        item, known.account_notes.get(item.account or ""), known.product_notes.get(item.target or "")
    )
    signals["graph"], signals["ddf"] = opinion.graph, opinion.ddf
    if reasons := opinion.reasons or arrival.graph_reasons:
        verdict, _, hold_score, _ = decide(assessment.score, findings, state.thresholds[item.kind])
        findings += (Finding(signal, text, holds=True) for signal, text in reasons)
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
        **sent_columns(record),
    )

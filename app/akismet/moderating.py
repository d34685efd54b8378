"""Checks, rechecks and feedback that come without ids, over the same moderation path as everything else."""

import asyncio
import time
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.akismet.matching import Mention, derived_id, find, same_text
from chaffwall.classifiers.item import Reason
from chaffwall.domain import MAX_TEXT, FileRecord, Label, Record
from chaffwall.services.access.keys import Caller
from chaffwall.services.decisions import making
from chaffwall.services.decisions.standing import Mark, record_changes, require
from chaffwall.services.moderating import labels
from chaffwall.services.operations import purging
from chaffwall.services.runtime import Runtime
from chaffwall.services.verdicts.identity import DOUBLE_CLICK_SECONDS
from chaffwall.services.verdicts.pipeline import Offer, Outcome
from chaffwall.store.access.sites import Site
from chaffwall.store.decisions import new_decision
from chaffwall.store.engine.database import Database
from chaffwall.store.row import Submission, stored_reasons
from chaffwall.store.tables import Action

_SEVERITY = {"ham": 0, "hold": 1, "spam": 2}


class Reported(NamedTuple):
    is_news: bool  # false for a repeat
    was_foreseen: bool  # the filter had said the same when it checked


async def check(runtime: Runtime, site: Site, mention: Mention, *, is_recheck: bool) -> Outcome:
    """The answer is the outcome's `submission.standing`."""
    record = mention.record
    if is_recheck or mention.guid or record.external_id:
        versions, record = await asyncio.to_thread(runtime.db.ask, find, site, mention, is_repeat=is_recheck)
        if versions and is_recheck and not mention.is_edit and same_text(record, versions[-1]):
            return Outcome("retry", await _judge_again(runtime, site, versions[-1]))
        return await _judge(runtime, Offer(site, (record,)))
    record.external_id = derived_id(record, site)
    status, row = outcome = await _judge(runtime, Offer(site, (record,)))
    if status == "retry" and not _is_decided(row) and (age := time.time() - row.received_at) >= DOUBLE_CLICK_SECONDS:
        record.external_id += f"-{int(age // DOUBLE_CLICK_SECONDS)}"  # too late for a double click: a new post
        return await _judge(runtime, Offer(site, (record,)))
    return outcome


async def rehearse(runtime: Runtime, site: Site, record: Record) -> Outcome:
    """Stores nothing."""
    return await _judge(runtime, Offer(site, (record,), dry_run=True))


async def hold_unread(runtime: Runtime, site: Site, outcome: Outcome) -> Submission:
    """For a text that was cut to fit. Refusing it would not do: several clients publish whatever gets no verdict."""
    row = outcome.submission
    if row.standing != "ham" or row.watch_only:
        return row
    reason = Reason("length", f"Only the first {MAX_TEXT:,} characters were read and kept.")
    held = row.changed(verdict="hold", reasons=stored_reasons([reason, *row.why]))
    return held if outcome.status == "dry_run" else await asyncio.to_thread(_tighten, runtime.db, site, row.id, held)


async def report(runtime: Runtime, caller: Caller, mention: Mention, label: Label) -> Reported:
    """Labels the version with this text, which is stored first if it was never checked."""
    db, site = runtime.db, caller.site
    versions, record = await asyncio.to_thread(db.ask, find, site, mention, is_repeat=True)
    row = next((version for version in reversed(versions) if same_text(record, version)), None)
    if row and row.folder == "purged":
        if row.label == label == "spam":
            return Reported(is_news=False, was_foreseen=row.judged != "ham")
        # It was kept only for what its label teaches, which the site now contradicts.
        await asyncio.to_thread(purging.forget, db, site, [version.id for version in versions])
        row = None
    if row is None:
        labelled = FileRecord.model_construct(**dict(record), label=label)
        decision = new_decision(site.id, "report", label, caller.actor)._replace(state="made")
        status, row = await _judge(runtime, Offer(site, (labelled,), decision=decision))
        if status != "retry":
            return Reported(is_news=True, was_foreseen=False)
    await asyncio.to_thread(decide, db, caller, row.id, label, restores=label == "ham")  # the site has published it
    return Reported(row.label != label, (row.judged == "ham") == (label == "ham"))


def decide(db: Database, caller: Caller, submission_id: str, action: Action, *, restores: bool) -> None:
    """Records what a site's moderator did. With `restores`, the submission also stops being removed."""
    site = caller.site

    def choose(connection: Connection) -> list[Mark]:
        rows = require(connection, site, [submission_id])
        return labels.marks_on(connection, action, rows) + (labels.restoring(connection, rows) if restores else [])

    making.decide(db, site, new_decision(site.id, "report", action, caller.actor), choose, may_be_repeat=True)


async def _judge(runtime: Runtime, offer: Offer) -> Outcome:
    [outcome] = await runtime.intake.judge(offer)
    return outcome


async def _judge_again(runtime: Runtime, site: Site, row: Submission) -> Submission:
    """With what has been learned since. A recheck can hold or reject, but only a moderator releases."""
    if _is_decided(row):
        return row
    fresh = (await rehearse(runtime, site, row.to_record())).submission
    if _SEVERITY[fresh.verdict] <= _SEVERITY[row.verdict]:
        return row
    return await asyncio.to_thread(_tighten, runtime.db, site, row.id, fresh)


def _is_decided(row: Submission) -> bool:
    return bool(row.label or row.removed)


def _tighten(db: Database, site: Site, submission_id: str, fresh: Submission) -> Submission:
    with db.write(site.id) as connection:
        [row] = require(connection, site, [submission_id])
        if _is_decided(row) or _SEVERITY[fresh.verdict] <= _SEVERITY[row.verdict]:
            return row
        after = row.changed(verdict=fresh.verdict, score=fresh.score, signals=fresh.signals, reasons=fresh.reasons)
        record_changes(connection, site, [(row, after)], cause="recheck")
    return after

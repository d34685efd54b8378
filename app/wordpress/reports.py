"""Brings a submission in step with the place to which its comment was moved on the blog.

Only what a person does becomes a label. The blog's own rules and its other plugins can unpublish a submission or send
it to the queue, and teach nothing.
"""

import asyncio
from typing import Annotated, Literal, TypeAlias

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator
from sqlalchemy import Connection

from chaffwall.akismet import moderating
from chaffwall.akismet.matching import Mention, find
from chaffwall.classifiers.item import Reason
from chaffwall.domain import Id, Input, Label, Record
from chaffwall.services.access.keys import Caller
from chaffwall.services.decisions import making
from chaffwall.services.decisions.standing import live_versions, record_changes, require
from chaffwall.services.moderating import submissions
from chaffwall.services.runtime import Runtime
from chaffwall.store import labels as label_log
from chaffwall.store.access.sites import Site
from chaffwall.store.decisions import new_decision
from chaffwall.store.engine.database import Database
from chaffwall.store.row import Submission, stored_reasons
from chaffwall.store.submissions import by_id
from chaffwall.store.tables import Action, LabelEvent

Status: TypeAlias = Literal["approved", "unapproved", "spam", "trash"]
_LABEL_OF: dict[Status, Label] = {"approved": "ham", "spam": "spam"}
_WAITING = Reason("site", "The blog keeps it waiting, by its own rules or a moderator's choice.")


def _none_if_invalid(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(value)
    except ValidationError:
        return None


RecordIfValid: TypeAlias = Annotated[Record | None, WrapValidator(_none_if_invalid)]
"""A blog sends a batch until it is taken, so one damaged comment must not fail it."""


class Report(Input):
    id: Id | None = Field(None, description="The submission's, if the blog knows it.")
    record: RecordIfValid = Field(None, description="The comment as it is now, unless it has been deleted.")
    status: Status
    was: Status
    by_person: bool


async def follow(runtime: Runtime, caller: Caller, report: Report) -> Submission | None:
    """The submission as it then stands. A report that is repeated changes nothing more."""
    db, site = runtime.db, caller.site
    row = await asyncio.to_thread(db.ask, _meant, site, report)
    if row:
        return await asyncio.to_thread(_bring_in_step, db, caller, row, report)
    label = "ham" if (report.was, report.status) == ("spam", "unapproved") else _LABEL_OF.get(report.status)
    if report.record and label and report.by_person and report.was not in (report.status, "trash"):
        await moderating.report(runtime, caller, Mention(report.record, guid=report.id or ""), label)
        return await asyncio.to_thread(db.ask, _meant, site, report)
    return None


def _meant(connection: Connection, site: Site, report: Report) -> Submission | None:
    """One that has been purged counts as not stored."""
    if known := list(by_id(connection, site.id, [report.id] if report.id else []).values()):
        versions = live_versions(connection, site, known)
    else:
        versions = find(connection, site, Mention(report.record), is_repeat=True)[0] if report.record else []
    return versions[-1] if versions and versions[-1].folder != "purged" else None


def _bring_in_step(db: Database, caller: Caller, row: Submission, report: Report) -> Submission:
    if report.status == "trash" or (report.status == "spam" and not report.by_person):
        if not row.removed and (report.status == "trash" or row.standing != "spam"):
            _decide(db, caller, row, "remove")
    elif report.by_person and report.was != "trash":
        _follow_button(db, caller, row, report)
    else:
        _follow_restoring(db, caller, row, report)
    return submissions.live(db, caller.site, row.id)


def _follow_button(db: Database, caller: Caller, row: Submission, report: Report) -> None:
    """Not Spam and the Undo after Spam are one button to WordPress. It is an undo if the label came from this blog."""
    given = db.ask(label_log.numbered, caller.site.id, [row.label_number] if row.label_number else [])
    is_undo = row.label == "spam" and any(event.actor == caller.actor for event in given)
    if report.status in _LABEL_OF:
        _decide(db, caller, row, _LABEL_OF[report.status])
    elif report.was != "spam" or is_undo:
        _undecide(db, caller, row)
    elif row.standing == "spam":
        _decide(db, caller, row, "ham")


def _follow_restoring(db: Database, caller: Caller, row: Submission, report: Report) -> None:
    """Coming out of the trash says nothing of a comment, unless a person puts it elsewhere than it had been."""
    if row.removed:
        _decide(db, caller, row, "restore")
        row = row.changed(removed=False)
    if report.status == "unapproved" and (not row.label or (report.by_person and row.label == "spam")):
        _undecide(db, caller, row)
    elif report.by_person and (label := _LABEL_OF.get(report.status)) and label != (row.label or row.verdict):
        _decide(db, caller, row, label)


def _decide(db: Database, caller: Caller, row: Submission, action: Action) -> None:
    moderating.decide(db, caller, row.id, action, restores=action in ("spam", "ham"))


def _undecide(db: Database, caller: Caller, row: Submission) -> None:
    """Sends it to the queue, before its labels go, so that an earlier verdict never stands in between."""
    site = caller.site
    with db.write(site.id) as connection:
        [now] = require(connection, site, [row.id])
        if now.verdict != "hold":
            held = now.changed(verdict="hold", reasons=stored_reasons([_WAITING, *now.why]))
            record_changes(connection, site, [(now, held)], cause="recheck")

    def its_labels(connection: Connection) -> list[LabelEvent]:
        return [event for event in label_log.in_force(label_log.on(connection, site.id, [row.id])) if event.label]

    if row.label or row.removed:
        making.withdraw(db, site, new_decision(site.id, "report", "withdraw", caller.actor), its_labels)

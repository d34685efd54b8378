"""Listing, labelling, removing and deleting submissions."""

from typing import Annotated, Any, Literal

import orjson
from fastapi import APIRouter, Query, Response
from pydantic import create_model

from chaffwall.api.callers import ALL_THAT_FIT, STRICT_QUERY, Cursor, Db, Limit, Moderator, Submitter
from chaffwall.api.schemas import (
    LabelEventOut,
    LabelIn,
    NoteIn,
    PageOut,
    SubmissionOut,
    VerdictOut,
)
from chaffwall.classifiers.item import Kind
from chaffwall.domain import Id, Label, Moment, Verdict
from chaffwall.services.access.keys import Caller
from chaffwall.services.moderating import labels, search, submissions
from chaffwall.services.reports import stats
from chaffwall.services.shapes import stored_shape, verdict_shape
from chaffwall.store.engine.database import Database
from chaffwall.store.labels import suspects
from chaffwall.store.row import ListedFolder
from chaffwall.store.submissions import Filter
from chaffwall.store.tables import Action

router = APIRouter(prefix="/v1", tags=["Moderating"])


SuspectOut = create_model("SuspectOut", __base__=LabelEventOut, reason=str)


@router.get("/submissions", response_model=PageOut[SubmissionOut], dependencies=[STRICT_QUERY])
def list_submissions(
    caller: Moderator,
    db: Db,
    verdict: Verdict | None = None,
    label: Annotated[Label | Literal["none", "any"] | None, Query(description="`none` is unlabelled.")] = None,
    folder: Annotated[ListedFolder | None, Query(description="`queue` is what waits for a moderator.")] = None,
    kind: Kind | None = None,
    target_id: Id | None = None,
    author_id: Annotated[Id | None, Query(description="An `author_id`, or a submission's `account`.")] = None,
    campaign: Id | None = None,
    external_id: Id | None = None,
    import_id: Annotated[Id | None, Query(description="The decision of the import that added them.")] = None,
    since: Moment | None = None,
    until: Moment | None = None,
    q: Annotated[
        str,
        Query(
            max_length=search.MAX_QUERY,
            description="Whole words, all of which must occur; or an e-mail address, IP address, device id or id.",
        ),
    ] = "",
    order: Literal["newest", "oldest"] = "newest",
    limit: Limit = 50,
    cursor: Cursor = None,
) -> Any:
    """Stored submissions in order of arrival, earlier versions of edited ones included."""
    start, end = (moment.timestamp() if moment else None for moment in (since, until))
    wanted = Filter(
        verdict,
        label,
        folder,
        kind,
        target_id,
        author_id,
        campaign,
        external_id,
        since=start,
        until=end,
        import_id=import_id,
    )
    rows, after = search.page(db, caller.site, wanted, q, cursor=cursor, limit=limit, oldest_first=order == "oldest")
    return PageOut[Any].of([stored_shape(row) for row in rows], after)


@router.get("/submissions/{id}", response_model=SubmissionOut)
def get_submission(id: Id, caller: Moderator, db: Db) -> Any:
    return stored_shape(submissions.get(db, caller.site, id))


@router.delete("/submissions/{id}", status_code=204)
def delete_submission(id: Id, caller: Moderator, db: Db) -> None:
    """Delete it for good, with its labels and its earlier versions."""
    submissions.delete(db, caller.site, id, caller.actor)


@router.put("/submissions/{id}/label", response_model=SubmissionOut)
def label_submission(id: Id, body: LabelIn, caller: Moderator, db: Db) -> Any:
    """Mark it as spam or ham. This counts at once for the same text, and trains the next model.

    Here and below, the id of an edited submission stands for its live version, which the answer shows.
    """
    return _decide(db, caller, id, body.label, body)


@router.post("/submissions/{id}/report", response_model=VerdictOut)
def report_mistake(id: Id, body: LabelIn, caller: Submitter, db: Db) -> Response:
    """Say that a verdict was wrong, with the site's own key. It labels, but never overrules anyone else: 409."""
    labels.report(db, caller.site, id, body.label, caller.actor, body.note)
    return Response(orjson.dumps(verdict_shape(submissions.live(db, caller.site, id))), media_type="application/json")


@router.delete("/submissions/{id}/label", response_model=SubmissionOut)
def undo_label(id: Id, caller: Moderator, db: Db) -> Any:
    """Withdraw the newest label. The one before it, if any, counts again."""
    labels.undo(db, caller.site, "submission", id, caller.actor)
    return stored_shape(submissions.live(db, caller.site, id))


@router.get("/submissions/{id}/labels", response_model=PageOut[LabelEventOut])
def list_labels(id: Id, caller: Moderator, db: Db, limit: Limit = ALL_THAT_FIT, cursor: Cursor = None) -> Any:
    """Who labelled it and when, oldest first."""
    return PageOut.cut_from(labels.log_of(db, caller.site, id), cursor, limit)


@router.put("/submissions/{id}/removal", response_model=SubmissionOut)
def remove_submission(id: Id, caller: Moderator, db: Db, body: NoteIn | None = None) -> Any:
    """Unpublish it without teaching the filter: rude is not spam."""
    return _decide(db, caller, id, "remove", body)


@router.delete("/submissions/{id}/removal", response_model=SubmissionOut)
def restore_submission(id: Id, caller: Moderator, db: Db) -> Any:
    return _decide(db, caller, id, "restore", None)


@router.put("/submissions/{id}/trust", response_model=SubmissionOut)
def trust_author(id: Id, caller: Moderator, db: Db, body: NoteIn | None = None) -> Any:
    """Publish it, and mark its account as real, in one decision."""
    return _decide(db, caller, id, "trust", body)


def _decide(db: Database, caller: Caller, id: str, action: Action, body: NoteIn | None) -> Any:
    labels.give(db, caller.site, [id], action, caller.actor, body.note if body else None)
    return stored_shape(submissions.live(db, caller.site, id))


@router.get("/suspect-labels", response_model=PageOut[SuspectOut])
def list_suspect_labels(caller: Moderator, db: Db, limit: Limit = 50, cursor: Cursor = None) -> Any:
    """The labels that the last retraining set aside as probably wrong. They are never rewritten."""
    found, after = db.ask(suspects, caller.site.id, cursor=cursor, limit=limit)
    return PageOut.of([event._asdict() | {"reason": reason} for event, reason in found], after)


@router.get("/stats")
def get_stats(caller: Moderator, db: Db) -> dict[str, Any]:
    """Verdicts, overturned verdicts, measured error rates and flag rates by star rating."""
    return stats.summary(db, caller.site)

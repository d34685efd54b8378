"""Retraining and rolling back, the threshold, suspect labels, and following a job."""

import time
from datetime import UTC, date, datetime
from typing import Annotated

from fastapi import APIRouter, Form, Response

from chaffwall.classifiers.durations import DAY
from chaffwall.console.desks import Admin, Cursor, Field, Moderator
from chaffwall.console.formats import who
from chaffwall.domain import Id
from chaffwall.errors import Forbidden, Refusal
from chaffwall.services.access import sites, users
from chaffwall.services.learning import models, thresholds
from chaffwall.services.moderating import labels, queue
from chaffwall.services.operations import jobs
from chaffwall.services.wording import count
from chaffwall.store.labels import suspects

router = APIRouter()
_TRAININGS_SHOWN = 20


@router.get("/models")
def show_models(desk: Moderator) -> Response:
    job = next(iter(jobs.latest(desk.db, desk.site, kind="retrain", limit=1)), None)
    current, trainings = models.history(desk.db, desk.site, _TRAININGS_SHOWN)
    return desk.page("models.html", current=current, trainings=trainings, job=job)


@router.post("/models/retrain")
def retrain(desk: Admin) -> Response:
    jobs.request(desk.db, desk.site, "retrain", desk.actor)
    return show_models(desk)


@router.post("/models/roll-back")
def roll_back(desk: Admin, model: Field) -> Response:
    models.roll_back(desk.db, desk.site, model, desk.actor)
    return show_models(desk.saying("Rolled back. That model judges from now on."))


@router.get("/jobs/{id}")
def follow_job(desk: Moderator, id: Id) -> Response:
    """Pages ask for this while a job runs, and load again when it ends."""
    job = jobs.get(desk.db, desk.site, id)
    if job.kind.startswith("import") and not desk.is_admin:
        raise Forbidden("Only an admin of this site can see its imports.")
    if job.state in ("done", "failed"):
        return Response(headers={"HX-Refresh": "true"})
    return desk.page("parts/job.html", job=job)


@router.get("/models/threshold")
def show_threshold(desk: Moderator) -> Response:
    return desk.page("threshold.html", preview=thresholds.preview(desk.db, desk.site, desk.runtime.states))


@router.post("/models/threshold")
def set_threshold(desk: Admin, rate: Annotated[float, Form()]) -> Response:
    sites.change_settings(desk.db, desk.site, {"false_alarm_rate": rate}, desk.actor)
    return show_threshold(desk.saying("Saved. It applies to whatever arrives from now on."))


@router.get("/models/suspects")
def show_suspects(desk: Moderator, cursor: Cursor = None) -> Response:
    found, after = desk.db.ask(suspects, desk.site.id, cursor=cursor, limit=queue.PAGE)
    rows = queue.rows_of(desk.db, desk.site, [event.subject_id for event, _ in found if event.subject == "submission"])
    entries = {entry.row.id: entry for entry in queue.describe(desk.db, desk.site, desk.runtime.states, rows)}
    return desk.page("suspects.html", suspects=found, entries=entries, cursor=after)


@router.post("/models/revoke")
def revoke_labels(
    desk: Admin, giver: Field, since: Annotated[date, Form()], until: Annotated[date | None, Form()] = None
) -> Response:
    giver = giver if ":" in giver or giver.endswith("command line") else f"user:{users.normal_name(giver)}"
    start, end = _midnight(since), _midnight(until) + DAY if until else time.time()
    withdrawn = labels.revoke(desk.db, desk.site, giver, start, end, desk.actor).covered
    if not withdrawn:
        raise Refusal(f"{who(giver)} gave no label in that period that still stands.")
    return show_suspects(desk.saying(f"Withdrew {count(withdrawn, 'label')}. Retrain to take them out of the model."))


def _midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()

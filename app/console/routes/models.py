"""Retraining and rolling back, the threshold, suspect labels, and following a job."""

import time
from datetime import UTC, date, datetime
from typing import Annotated

from fastapi import APIRouter, Form, Response

from chaffwall.classifiers.durations import DAY
from chaffwall.console.desks import Admin, Cursor, Field, Moderator
from chaffwall.domain import Id
from chaffwall.errors import Forbidden, Refusal
from chaffwall.services.access import sites
from chaffwall.services.decisions.history import names_of
from chaffwall.services.learning import givers, models, thresholds
from chaffwall.services.moderating import labels, queue
from chaffwall.services.operations import jobs
from chaffwall.services.wording import count
from chaffwall.store.labels import suspects

router = APIRouter()
_TRAININGS_SHOWN = 20


@router.get("/models")
def show_models(desk: Moderator) -> Response:
    job = next(iter(jobs.latest(desk.db, desk.site, kind="retrain", limit=1)), None)
    history = models.history(desk.db, desk.site, _TRAININGS_SHOWN)
    named = [id_ for each in history.trainings for d in each.report["detectors"] for id_ in d.get("examples", ())]
    examples = {row.id: row for row in queue.rows_of(desk.db, desk.site, named) if row.folder != "purged"}
    return desk.page("models.html", history=history, examples=examples, job=job)


@router.post("/models/retrain")
def retrain(desk: Admin) -> Response:
    jobs.request(desk.db, desk.site, "retrain", desk.actor)
    return show_models(desk)


@router.post("/models/roll-back")
def roll_back(desk: Admin, model: Field) -> Response:
    models.roll_back(desk.db, desk.site, model, desk.actor)
    return show_models(desk.saying("Rolled back. That model judges until you let the site retrain again."))


@router.post("/models/resume")
def lift_rollback(desk: Admin) -> Response:
    models.lift_rollback(desk.db, desk.site, desk.actor)
    return show_models(desk.saying("The site retrains by itself again."))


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
    given = givers.of_site(desk.db, desk.site)
    names = desk.db.ask(names_of, desk.site, {event.actor for event, _ in found})
    return desk.page("suspects.html", suspects=found, entries=entries, givers=given, names=names, cursor=after)


@router.post("/models/revoke")
def revoke_labels(
    desk: Admin,
    giver: Field,
    since: Annotated[date | None, Form()] = None,
    until: Annotated[date | None, Form()] = None,
) -> Response:
    start, end = _midnight(since) if since else 0.0, _midnight(until) + DAY if until else time.time()
    withdrawn = labels.revoke(desk.db, desk.site, giver, start, end, desk.actor).covered
    name = desk.db.ask(names_of, desk.site, [giver])[giver]
    if not withdrawn:
        raise Refusal(f"{name} gave no label in that period that still stands.")
    said = f"Withdrew {count(withdrawn, 'label')} ({name}). The next retraining takes them out of the model."
    return show_suspects(desk.saying(said))


def _midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()

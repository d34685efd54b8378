"""Retraining, jobs, the models' history, and taking labels back in bulk."""

import time
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from chaffwall.api.callers import ALL_THAT_FIT, Admin, CurrentRuntime, Cursor, Db, Limit
from chaffwall.api.schemas import JobOut, Listing, NoteIn, PageOut, Strict, WithdrawnOut, shape_of
from chaffwall.domain import Id, Moment
from chaffwall.services.learning import givers, models, thresholds
from chaffwall.services.moderating import labels
from chaffwall.services.operations import jobs
from chaffwall.store.models import Training

router = APIRouter(prefix="/v1/admin", tags=["Models"])


TrainingOut: Any = shape_of(
    "TrainingOut",
    Training,
    "id promoted has_bundle summary report created_at",
    has_bundle="Whether it can be rolled back to.",
)


class ModelOut(BaseModel):
    model: str = Field(description="The model that serves.", examples=["starter"])


class ModelsOut(ModelOut, Listing[TrainingOut]):
    is_rolled_back: bool = Field(description="While it is, the schedule does not retrain.")


GiverOut: Any = shape_of(
    "GiverOut",
    givers.Giver,
    " ".join(givers.Giver._fields),
    spam="Labels that stand, as is `ham`.",
    shared="Submissions that a colleague has labelled too; `disputed`, those that they labelled differently.",
    tried="Labels that the last retraining put to a model that had seen none of them.",
    stands_out="Whether that model `contradicted` far more of them than of a colleague's.",
)
ChoiceOut: Any = shape_of("ChoiceOut", thresholds.Choice, " ".join(thresholds.Choice._fields))


class PreviewOut(BaseModel):
    rate: float = Field(description="The `false_alarm_rate` in use.")
    latest: int = Field(description="How many submissions were scored.")
    ham: int = Field(description="Those among them that stand published.")
    spam: int
    choices: list[ChoiceOut]


class RollBackIn(Strict):
    model: Id | None = Field(None, description="A model's id or `starter`; by default, the one before the current.")


class RevokeIn(Strict, NoteIn):
    actor: Id = Field(description="As the labels name them.", examples=["key:01a2f4c81b7e5d03c90000a1"])
    since: Moment | None = None
    until: Moment | None = None


@router.post("/retrain", status_code=202, response_model=JobOut)
def retrain(caller: Admin, db: Db) -> Any:
    """Queue a retraining. Its model serves only if it passes a replay of the site's traffic. It lifts a rollback."""
    return jobs.request(db, caller.site, "retrain", caller.actor)


@router.get("/jobs", response_model=PageOut[JobOut])
def list_jobs(caller: Admin, db: Db, limit: Limit = 50, cursor: Cursor = None) -> Any:
    """Newest first. The cursor is a time, so that new jobs do not shift the pages."""
    return PageOut.of(*jobs.page(db, caller.site, cursor=cursor, limit=limit))


@router.get("/jobs/{id}", response_model=JobOut)
def get_job(id: Id, caller: Admin, db: Db) -> Any:
    return jobs.get(db, caller.site, id)


@router.get("/models")
def list_models(caller: Admin, db: Db, limit: Limit = 50) -> ModelsOut:
    """The latest retrainings and all that can serve, with why each was promoted or refused."""
    model, is_rolled_back, trainings = models.history(db, caller.site, limit)
    items = [TrainingOut(**training._asdict()) for training in trainings]
    return ModelsOut(model=model, is_rolled_back=is_rolled_back, items=items)


@router.post("/models/rollback")
def roll_back(caller: Admin, db: Db, body: RollBackIn | None = None) -> ModelOut:
    """Serve an earlier model. The schedule leaves it in use until the rollback is lifted."""
    return ModelOut(model=models.roll_back(db, caller.site, body.model if body else None, caller.actor))


@router.delete("/models/rollback", status_code=204)
def lift_rollback(caller: Admin, db: Db) -> None:
    """Let the schedule retrain again."""
    models.lift_rollback(db, caller.site, caller.actor)


@router.get("/thresholds", response_model=PreviewOut)
def preview_thresholds(caller: Admin, runtime: CurrentRuntime) -> Any:
    """What each false-alarm rate would do to the latest submissions, under the model in use."""
    found = thresholds.preview(runtime.db, caller.site, runtime.states)
    return found._asdict() | {"choices": [choice._asdict() for choice in found.choices]}


@router.get("/labels/givers", response_model=PageOut[GiverOut])
def list_givers(caller: Admin, db: Db, limit: Limit = ALL_THAT_FIT, cursor: Cursor = None) -> Any:
    """Labels by person or key, and how often each disagrees with colleagues and with a model."""
    return PageOut.cut_from([giver._asdict() for giver in givers.of_site(db, caller.site)], cursor, limit)


@router.post("/labels/revoke")
def revoke_labels(body: RevokeIn, caller: Admin, db: Db) -> WithdrawnOut:
    """Withdraw every label that one moderator or key gave in a period. Retrain afterwards."""
    since = body.since.timestamp() if body.since else 0.0
    until = body.until.timestamp() if body.until else time.time()
    return WithdrawnOut(
        withdrawn=labels.revoke(db, caller.site, body.actor, since, until, caller.actor, body.note).covered
    )

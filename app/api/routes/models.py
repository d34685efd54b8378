"""Retraining, jobs, the models' history, and taking labels back in bulk."""

import time
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from chaffwall.api.callers import Admin, Db, Limit
from chaffwall.api.schemas import JobOut, Listing, NoteIn, Strict, WithdrawnOut, shape_of
from chaffwall.domain import Id, Moment
from chaffwall.services.learning import models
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
    pass


class RollBackIn(Strict):
    model: Id | None = Field(None, description="A model's id or `starter`; by default, the one before the current.")


class RevokeIn(Strict, NoteIn):
    actor: Id = Field(description="As the labels name them.", examples=["key:01a2f4c81b7e5d03c90000a1"])
    since: Moment | None = None
    until: Moment | None = None


@router.post("/retrain", status_code=202, response_model=JobOut)
def retrain(caller: Admin, db: Db) -> Any:
    """Queue a retraining. Each detector is promoted only if it is no worse on held-out recent labels."""
    return jobs.request(db, caller.site, "retrain", caller.actor)


@router.get("/jobs", response_model=Listing[JobOut])
def list_jobs(caller: Admin, db: Db, limit: Limit = 50) -> Any:
    return Listing(items=jobs.latest(db, caller.site, limit=limit))


@router.get("/jobs/{id}", response_model=JobOut)
def get_job(id: Id, caller: Admin, db: Db) -> Any:
    return jobs.get(db, caller.site, id)


@router.get("/models")
def list_models(caller: Admin, db: Db, limit: Limit = 50) -> ModelsOut:
    """The latest retrainings, with their results and why each was promoted or refused."""
    model, trainings = models.history(db, caller.site, limit)
    return ModelsOut(model=model, items=[TrainingOut(**training._asdict()) for training in trainings])


@router.post("/models/rollback")
def roll_back(caller: Admin, db: Db, body: RollBackIn | None = None) -> ModelOut:
    return ModelOut(model=models.roll_back(db, caller.site, body.model if body else None, caller.actor))


@router.post("/labels/revoke")
def revoke_labels(body: RevokeIn, caller: Admin, db: Db) -> WithdrawnOut:
    """Withdraw every label that one moderator or key gave in a period. Retrain afterwards."""
    since = body.since.timestamp() if body.since else 0.0
    until = body.until.timestamp() if body.until else time.time()
    return WithdrawnOut(
        withdrawn=labels.revoke(db, caller.site, body.actor, since, until, caller.actor, body.note).covered
    )

"""A site's models: their history, when a new one is due, and rolling back."""

from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.classifiers import bundle
from chaffwall.classifiers.text import FEATURE_VERSION
from chaffwall.errors import Conflict, NotFound
from chaffwall.services.operations import jobs
from chaffwall.services.verdicts.site_state import STARTER, load_model
from chaffwall.settings import Settings
from chaffwall.store import audit, labels, models
from chaffwall.store.access import sites
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.models import Training

_ERASING_LABELS = ("author.erase", "submission.delete")  # they leave no trace in the log of labels


class ModelHistory(NamedTuple):
    model: str  # the one in use
    is_rolled_back: bool
    trainings: list[Training]  # the latest, and all that can serve


def history(db: Database, site: Site, limit: int = 50) -> ModelHistory:
    with db.read() as connection:
        setup = sites.setup(connection, site.id)
        found = {training.id: training for training in models.latest(connection, site.id, limit)}
        found |= {training.id: training for training in models.servable(connection, site.id)}
    trainings = sorted(found.values(), key=lambda training: -training.created_at)
    return ModelHistory(setup.model_id or STARTER, setup.is_rolled_back, trainings)


def retraining_is_due(connection: Connection, site: Site) -> bool:
    setup = sites.setup(connection, site.id)
    if setup.is_rolled_back:
        return False
    if labels.last_number(connection, site.id) > setup.trained_through:
        return True
    last = models.latest(connection, site.id, 1)
    if not (setup.model_id and last):
        return False
    has_erased = audit.happened_since(connection, site.id, _ERASING_LABELS, last[0].created_at)
    return has_erased or last[0].feature_version != FEATURE_VERSION


def replace_unusable(db: Database, settings: Settings) -> None:
    """A chore: retrains any site whose bundle is damaged or outdated. The last usable model serves meanwhile."""
    with db.read() as connection:
        every_site = sites.every(connection)
    for site in every_site:
        with db.read() as connection:
            model_id = sites.setup(connection, site.id).model_id
            training = models.get(connection, site.id, model_id) if model_id else None
            data = models.bundle(connection, training.id) if training else None
        if training and not (training.feature_version == FEATURE_VERSION and bundle.is_whole(data or b"")):
            jobs.request(db, site, "retrain", "system")


def roll_back(db: Database, site: Site, model_id: str | None, actor: str) -> str:
    """Serve that model or, with none named, the one that the current model replaced, until an admin lifts this."""
    with db.write(site.id) as connection:
        if model_id is None:
            current = models.get(connection, site.id, sites.setup(connection, site.id).model_id or STARTER)
            if current is None:
                raise Conflict("The site runs on the starter model: there is none before it.")
            model_id = load_model(connection, site.id, current.replaces).id
        elif model_id != STARTER and models.get(connection, site.id, model_id) is None:
            raise NotFound("This site has no such model.")
        elif load_model(connection, site.id, model_id).id != model_id:
            raise Conflict("That model was never promoted, is no longer kept, or cannot be used by this release.")
        sites.revise(connection, site.id, model_id=None if model_id == STARTER else model_id, is_rolled_back=True)
        audit.note(connection, site.id, actor, "model.roll_back", to=model_id)
    return model_id


def lift_rollback(db: Database, site: Site, actor: str) -> None:
    """The schedule retrains again, once a label has changed since the last retraining."""
    with db.write(site.id) as connection:
        if sites.setup(connection, site.id).is_rolled_back:
            sites.revise(connection, site.id, is_rolled_back=False)
            audit.note(connection, site.id, actor, "model.lift_rollback")

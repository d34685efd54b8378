"""Each site's settings, lists and model, in memory until the site's revision moves."""

import logging
import threading
from collections import OrderedDict
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.classifiers import bundle
from chaffwall.classifiers.item import KINDS, Item, Kind
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.reviews.ensemble import labels_needed
from chaffwall.classifiers.text import FEATURE_VERSION
from chaffwall.classifiers.thresholds import CutOffs
from chaffwall.services.access.sites import SiteSettings
from chaffwall.services.forms import tokens
from chaffwall.services.verdicts.evidence.list_matching import Lists
from chaffwall.services.webhooks.outbox import announces_holds
from chaffwall.store import labels, lists, models
from chaffwall.store.access import sites
from chaffwall.store.submissions import history, tallies, used_tokens

log = logging.getLogger(__name__)

STARTER = "starter"
_MODEL_BYTES_KEPT = 64_000_000


class LiveModel(NamedTuple):
    id: str
    model: Model
    trained_through: int = 0
    size: int = 0


class SiteState(NamedTuple):
    revision: int
    settings: SiteSettings
    lists: Lists | None
    lists_stamp: tuple[object, ...]  # long lists take a while to build, so a new model or setting keeps them
    live: LiveModel
    thresholds: dict[Kind, CutOffs]
    announces_holds: bool
    own_domains: frozenset[str]
    form_key: bytes
    has_tokens: bool
    labels_needed: dict[int, int]  # by the site's last label, so that one entry is current

    def reviews_needed(self, connection: Connection, site_id: int) -> int:
        """How many more labelled reviews the ensemble needs."""
        last = labels.last_number(connection, site_id)
        if (needed := self.labels_needed.get(last)) is None:
            counts = (tallies.total(connection, site_id, kind="review", label=label) for label in ("spam", "ham"))
            self.labels_needed.clear()
            self.labels_needed[last] = needed = labels_needed(*counts)
        return needed


def load_model(connection: Connection, site_id: int, model_id: str | None) -> LiveModel:
    """That model or, if it is damaged or outdated, the last usable one before it."""
    while model_id and (training := models.get(connection, site_id, model_id)):
        data = models.bundle(connection, model_id) if training.feature_version == FEATURE_VERSION else None
        if data is not None:
            try:
                model = bundle.loads(data, Model)
                # One that loads but cannot judge would fail every request, and the server's start too.
                rehearsal = [Item(kind, "Hello") for kind in KINDS]
                model.scores(rehearsal)
                return LiveModel(model_id, model, training.trained_through, bundle.size_in_memory(model))
            except (ValueError, IndexError) as error:
                log.error("Model %s cannot be used, so the one before it serves: %s", model_id, error)
        model_id = training.replaces
    return LiveModel(STARTER, Model())


class SiteStates:
    def __init__(self) -> None:
        self._states: OrderedDict[int, SiteState] = OrderedDict()
        self._lock = threading.Lock()

    def current(self, connection: Connection, site_id: int) -> SiteState:
        return self.get(connection, site_id, history.status(connection, site_id).revision)

    def get(self, connection: Connection, site_id: int, revision: int) -> SiteState:
        with self._lock:
            state = self._states.pop(site_id, None)
            if state is None or state.revision < revision:
                state = self._load(connection, site_id, state)
                room = _MODEL_BYTES_KEPT - state.live.size
                while self._states and sum(kept.live.size for kept in self._states.values()) > room:
                    self._states.popitem(last=False)
            self._states[site_id] = state
            return state

    @staticmethod
    def _load(connection: Connection, site_id: int, before: SiteState | None) -> SiteState:
        setup = sites.setup(connection, site_id)
        settings = SiteSettings(**setup.settings)
        live = (
            before.live
            if before and before.live.id == setup.model_id
            else load_model(connection, site_id, setup.model_id)
        )
        thresholds = {kind: live.model.thresholds(kind, settings.false_alarm_rate) for kind in KINDS}
        stamp = lists.stamp(connection, site_id)
        if before and before.lists_stamp == stamp:
            listed = before.lists
        else:
            entries = lists.of_site(connection, site_id)
            listed = Lists(entries, sites.get(connection, site_id).secret) if entries else None
        return SiteState(
            setup.revision,
            settings,
            listed,
            stamp,
            live,
            thresholds,
            announces_holds(connection, site_id),
            frozenset(settings.addresses),
            tokens.signing_key(connection),
            used_tokens.has_any(connection, site_id),
            {},
        )

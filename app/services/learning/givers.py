"""Who has given a site's labels, and whose look careless."""

from collections.abc import Mapping
from typing import NamedTuple

from chaffwall.classifiers.probability import likely_range
from chaffwall.services.decisions.history import names_of
from chaffwall.store import givers, models
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database

_Tried = Mapping[str, Mapping[str, int]]
_UNTRIED = {"labels": 0, "contradicted": 0}
_STANDS_OUT_BY = 0.1  # beyond chance and the best colleague: some take the harder cases


class Giver(NamedTuple):
    actor: str
    name: str
    spam: int  # labels that stand
    ham: int
    shared: int  # submissions that a colleague has labelled too
    disputed: int  # and differently
    tried: int  # labels that the last retraining put to a model that had seen none of them
    contradicted: int
    stands_out: bool


def of_site(db: Database, site: Site) -> list[Giver]:
    """Those who stand out come first, then the busiest."""
    with db.read() as connection:
        standing, shared = givers.standing_labels(connection, site.id), givers.shared_labels(connection, site.id)
        last, names = models.latest(connection, site.id, 1), names_of(connection, site, standing)
    tried = {
        actor: counts
        for training in last
        for actor, counts in training.report.get("givers", {}).items()
        if actor in standing
    }
    careless = _standing_out(tried)
    found = []
    for actor, labels in standing.items():
        with_colleagues, with_model = shared.get(actor, (0, 0)), tried.get(actor, _UNTRIED)
        trial = with_model["labels"], with_model["contradicted"]
        found.append(Giver(actor, names[actor], *labels, *with_colleagues, *trial, actor in careless))
    return sorted(found, key=lambda giver: (not giver.stands_out, -giver.spam - giver.ham))


def warnings(db: Database, site: Site, tried: _Tried) -> list[str]:
    names = db.ask(names_of, site, tried)
    return [
        f"{names[actor]} gave {tried[actor]['labels']:,} labels, and {tried[actor]['contradicted']:,} disagree with a "
        "model that has not seen them: far more than for a colleague. Look at them, or withdraw them."
        for actor in _standing_out(tried)
    ]


def _standing_out(tried: _Tried) -> list[str]:
    ranges = {actor: likely_range(counts["contradicted"], counts["labels"]) for actor, counts in tried.items()}
    best = min((highest for _, highest in ranges.values()), default=1.0)
    return [actor for actor, (lowest, _) in ranges.items() if lowest > best + _STANDS_OUT_BY]

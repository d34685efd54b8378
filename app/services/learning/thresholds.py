"""What each false-alarm rate would do to a site's latest submissions, under the model in use."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from chaffwall.classifiers.item import KINDS
from chaffwall.classifiers.probability import Floats
from chaffwall.services.verdicts.site_state import SiteState, SiteStates
from chaffwall.store import submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.row import Submission
from chaffwall.store.submissions import Filter

RATES = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
PREVIEWED = 1_000
_CHARACTERS_SCORED = 3_000


class Choice(NamedTuple):
    rate: float
    held: int
    rejected: int
    ham_flagged: int
    spam_missed: int


class Preview(NamedTuple):
    rate: float
    latest: int
    ham: int  # among them: those that are published, by a label or for want of one
    spam: int
    choices: list[Choice]


def preview(db: Database, site: Site, states: SiteStates) -> Preview:
    with db.read() as connection:
        state = states.current(connection, site.id)
        rows = submissions.page(connection, site.id, Filter(superseded=False), cursor=None, limit=PREVIEWED).items
    rates = sorted({*RATES, state.settings.false_alarm_rate})
    # By kind, then rate, then (hold, reject).
    cuts = np.array([[state.live.model.thresholds(kind, rate) for rate in rates] for kind in KINDS])
    reached = _scores(rows, state)[:, None] >= cuts[np.array([KINDS.index(row.kind) for row in rows], int)]
    flagged, rejected = reached[..., 0], reached[..., 1]
    is_ham, is_spam = (np.array([row.folder == folder for row in rows], bool) for folder in ("published", "spam"))
    counts = (flagged & ~rejected, rejected, flagged[is_ham], ~flagged[is_spam])
    choices = map(Choice, rates, *(flags.sum(axis=0).tolist() for flags in counts))
    return Preview(state.settings.false_alarm_rate, len(rows), int(is_ham.sum()), int(is_spam.sum()), list(choices))


def _scores(rows: Sequence[Submission], state: SiteState) -> Floats:
    """What is compared with each threshold. Where a rule decided on arrival, it would decide again."""
    live, own_domains = state.live, state.own_domains
    stale = [row for row in rows if row.model != live.id and row.id not in live.model.held_out]
    items = [
        replace(row.to_item(), content=(row.content or "")[:_CHARACTERS_SCORED], own_domains=own_domains)
        for row in stale
    ]
    fresh = live.model.held_out | dict(zip((row.id for row in stale), live.model.scores(items), strict=True))
    stored = np.array([(row.hold_score, row.spam_score) for row in rows]).reshape(-1, 2)
    now = np.array([fresh.get(row.id, np.nan) for row in rows])[:, None]
    return np.where(np.isinf(stored) | np.isnan(now), stored, now)

"""What other false-alarm rates would have done to a site's latest submissions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chaffwall.services.verdicts.site_state import SiteStates
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.submissions import browsing
from chaffwall.store.submissions.browsing import ArrivalScores

RATES = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
_LATEST, _LATEST_OF_A_LABEL = 1_000, 250


class Choice(NamedTuple):
    rate: float
    held: int  # of the latest submissions
    rejected: int
    ham_flagged: int  # of the latest labelled ones
    spam_missed: int


class Preview(NamedTuple):
    rate: float
    latest: int
    ham: int
    spam: int
    choices: list[Choice]


def preview(db: Database, site: Site, states: SiteStates) -> Preview:
    """By the scores given on arrival, before any label could teach them."""
    with db.read() as connection:
        state = states.current(connection, site.id)
        latest = browsing.latest_scores(connection, site.id, _LATEST)
        ham = browsing.latest_scores(connection, site.id, _LATEST_OF_A_LABEL, "ham")
        spam = browsing.latest_scores(connection, site.id, _LATEST_OF_A_LABEL, "spam")
    rates = sorted({*RATES, state.settings.false_alarm_rate})
    # By kind, then rate, then (hold, reject).
    cuts = np.array([[state.live.model.thresholds(kind, rate) for rate in rates] for kind in ("comment", "review")])

    def reaching(rows: Sequence[ArrivalScores]) -> list[list[int]]:
        scores = np.array([(row.hold_score, row.spam_score) for row in rows]).reshape(-1, 1, 2)
        reached = scores >= cuts[np.array([row.kind == "review" for row in rows], int)]
        counts: list[list[int]] = reached.sum(axis=0).tolist()
        return counts

    choices = [
        Choice(rate, flagged - rejected, rejected, of_ham[0], len(spam) - of_spam[0])
        for rate, (flagged, rejected), of_ham, of_spam in zip(rates, *map(reaching, (latest, ham, spam)), strict=True)
    ]
    return Preview(state.settings.false_alarm_rate, len(latest), len(ham), len(spam), choices)

"""The reviews that are worth a moderator's look, though nothing holds them.

Only `tied_to_fakes` reads labels, so a decision that is undone leaves no other offer behind.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from chaffwall.classifiers.graph import wording
from chaffwall.classifiers.graph.detectors import drift
from chaffwall.classifiers.graph.game.playing import DEFAULT_WEIGHTS, nash_score
from chaffwall.classifiers.graph.game.rules import Rules
from chaffwall.classifiers.graph.game.simulation import highest
from chaffwall.classifiers.graph.scan.scoring import Scan
from chaffwall.classifiers.ratings import is_praise

# In nats. Regulars drift to a product together for honest reasons far more often than new accounts do.
DRIFT_OF_NEWCOMERS, DRIFT_OF_REGULARS = 5.0, 20.0
MOST_OF_A_DRIFT = 20  # its first: if they are honest, so are the rest


class Look(NamedTuple):
    review: int
    reason: str
    rests_on: int = -1  # the account whose label is the cause


def ranked_highest(scan: Scan, weights: Mapping[str, float] | None, share: float) -> Iterator[Look]:
    """Nash-Detect's screening, as the game plays it: that share of all reviews, from those in no group."""
    weights = weights or DEFAULT_WEIGHTS
    scores = nash_score(scan.detectors, weights)
    if scores is None:
        return
    scores = np.where(scan.group_of >= 0, 0, scores)
    chosen = np.flatnonzero(highest(scores, Rules(screened_share=share).budget(len(scores))) & (scores > 0))
    ran = {name: score for name, score in scan.detectors.items() if score is not None and weights.get(name)}
    for review in chosen[np.argsort(-scores[chosen], kind="stable")].tolist():
        loudest = max(ran, key=lambda name: weights[name] * ran[name][review])
        why = wording.DETECTORS[loudest]
        yield Look(review, f"it is among the {100 * share:g}% of reviews that look most suspicious. {why}.")


def drifting(scan: Scan) -> Iterator[Look]:
    """Slow attacks, the most surprising first. What is in a group already is no part of one."""
    reviews = np.flatnonzero(scan.group_of < 0)
    graph = scan.graph.only(reviews)
    nats = drift.surprise(graph)
    if nats is None:
        return
    by_newcomer = scan.graph.by_newcomer[reviews]
    places = np.flatnonzero(nats >= np.where(by_newcomer, DRIFT_OF_NEWCOMERS, DRIFT_OF_REGULARS))
    runs: dict[tuple[int, bool], list[int]] = {}
    for place in places[np.argsort(graph.time[places], kind="stable")].tolist():
        runs.setdefault((graph.product[place], is_praise(graph.stars[place])), []).append(place)
    for (_, is_positive), run in sorted(runs.items(), key=lambda pair: -nats[pair[1]].max()):
        side = "positive" if is_positive else "negative"
        who = "new accounts or guests" if by_newcomer[run].mean() > 0.5 else "accounts with several reviews"
        why = f"this product has had a slow run of {side} reviews from {who}, far more than its other reviews explain."
        yield from (Look(int(reviews[place]), why) for place in run[:MOST_OF_A_DRIFT])


def tied_to_fakes(scan: Scan) -> Iterator[Look]:
    """The reviews of those who share something rare with an account that labels show to be fake."""
    graph, fakes = scan.graph, {account for account, is_fake in scan.known.items() if is_fake}
    tied: dict[int, Look] = {}
    for tie in scan.ties if fakes else ():
        accounts = set(graph.account[tie.reviews].tolist())
        if tie.people <= wording.RARE_TIE and (fake := min(accounts & fakes, default=None)) is not None:
            for account in accounts.difference(scan.known):
                tied.setdefault(account, Look(-1, wording.tied_to_fake([tie.kind]), fake))
    for review in np.flatnonzero(np.isin(graph.account, list(tied)) & ~scan.has_cause).tolist():
        yield tied[graph.account[review]]._replace(review=review)

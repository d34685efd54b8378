"""Detector weights that hold up against the attacker's best choice.

The paper's gradient only ever raises weights, and raises most those of detectors that already score the missed fakes
highly, whatever they do to genuine reviews. This searches the weights directly, by the cross-entropy method, and
judges each candidate by screening simulated attacks with it.

The worst case is taken over regret: an attack's loss less the least that any candidate leaves it. Otherwise one attack
that nothing stops would be the worst case under all weights, and decide nothing.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from chaffwall.classifiers.graph.game.simulation import Simulation
from chaffwall.classifiers.item import Progress, no_progress
from chaffwall.classifiers.probability import Floats

ROUNDS = 12
CANDIDATES = 40
PARENTS = 8
FIRST_SPREAD = 2.0  # of a weight's logarithm
LEAST_SPREAD = 0.3
# The effect is flat over wide ranges of weights. These two terms pick the weights that catch fakes with room to spare.
MISS_WORTH = 0.2
NARROW_CATCH_WORTH = 0.1
REPLY_TEMPERATURE = 0.25  # of the largest undefended effect


@dataclass(frozen=True, slots=True)
class Round:
    """The best weights so far, the attacker's reply to them, and the attacks' effects under them."""

    weights: dict[str, float]
    attack_mix: dict[str, float]
    worst_effect: float
    mean_effect: float


def probes(n_detectors: int, rng: Generator) -> Floats:
    """Weightings from all over the simplex: each detector alone, all alike, and random ones."""
    even = np.full(n_detectors, 1 / n_detectors)
    scattered = softmax(rng.normal(0, FIRST_SPREAD, (CANDIDATES, n_detectors)), axis=1)
    return np.vstack([np.eye(n_detectors), even, scattered])


def solve(
    simulations: Mapping[str, Sequence[Simulation]],
    detectors: Sequence[str],
    first: Floats,
    rng: Generator,
    progress: Progress = no_progress,
) -> list[Round]:
    """Search from the weightings `first`, given some simulations of each attack. The last round has the answer."""
    runs = [simulation for group in simulations.values() for simulation in group]
    attack_starts = np.cumsum([0, *map(len, simulations.values())])[:-1]
    scale = max(1e-9, *(abs(run.ledger.change(run.fakes).effect.sum()) for run in runs))

    tried, outcomes = np.empty((0, len(detectors))), np.empty((0, len(runs), 2))
    candidates, rounds = first, []
    for done in range(ROUNDS):
        progress("Searching for the best weights", done, ROUNDS)
        tried = np.vstack([tried, candidates])
        outcomes = np.concatenate([outcomes, [[_outcome(run, weights) for run in runs] for weights in candidates]])
        effect, slack = outcomes[..., 0], outcomes[..., 1]
        loss = np.maximum(effect, 0) / scale + slack
        ranking = np.argsort((loss - loss.min(axis=0)).max(axis=1) + loss.mean(axis=1), kind="stable")

        by_attack = np.maximum.reduceat(effect[ranking[0]], attack_starts)
        reply = softmax(by_attack / scale / REPLY_TEMPERATURE)
        rounds.append(
            Round(
                weights=dict(zip(detectors, tried[ranking[0]].tolist(), strict=True)),
                attack_mix=dict(zip(simulations, reply.tolist(), strict=True)),
                worst_effect=float(by_attack.max()),
                mean_effect=float(by_attack.mean()),
            )
        )
        parents = np.log(np.maximum(tried[ranking[:PARENTS]], 1e-3))
        spread = np.maximum(parents.std(axis=0), LEAST_SPREAD)
        candidates = softmax(rng.normal(parents.mean(axis=0), spread, (CANDIDATES, len(detectors))), axis=1)
    return rounds


def _outcome(simulation: Simulation, weights: Floats) -> tuple[float, float]:
    """The attack's effect, and a penalty for fakes that are missed or only just caught."""
    survives, change = simulation.screen(weights)
    if not len(survives) or not len(simulation.genuine):
        return float(change.effect.sum()), 0.0
    scores, n = weights @ simulation.scores, len(simulation.genuine)
    room = min(n, max(1, simulation.budget - len(survives)))
    rival = np.partition(scores[:n], -room)[-room]  # the score that every fake must beat if all are to be caught
    narrowness = 1 - np.maximum(scores[n:] - rival, 0)
    return float(change.effect.sum()), float(MISS_WORTH * survives.mean() + NARROW_CATCH_WORTH * narrowness.mean())

"""The paper's training loop: a bandit mixes the attacks and gradient steps weigh the detectors (Algorithm 1).

Five episodes draw their attacks from the same mix, which moves by under 0.01 an episode, so that they can be
simulated side by side. Screening and both updates still happen episode by episode.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from chaffwall.classifiers.graph.game.attacks import mixed
from chaffwall.classifiers.graph.game.effect import Change, Ledger, by_elite
from chaffwall.classifiers.graph.game.simulation import Simulation
from chaffwall.classifiers.graph.grouping import group_mean
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.item import Progress, no_progress
from chaffwall.classifiers.probability import Floats
from chaffwall.classifiers.spreading import spread

FIRST_WEIGHT = 0.2
EXPLORATION = 0.1
MIX_RATE = 0.01
EPISODES_AT_ONCE = 5
RATE_BY_FAKES = (450, 1_800, 9_000), (30, 40, 48)  # the authors' learning rates on their three data sets


@dataclass(frozen=True, slots=True)
class Episode:
    """The weights and the attack mix after an episode, and what happened in it."""

    weights: dict[str, float]
    attack_mix: dict[str, float]
    effect: float
    survivors: int
    reward: float
    loss: float


def train(
    ledger: Ledger,
    attacks: Mapping[str, ReviewGraph],
    detectors: Sequence[str],
    rng: Generator,
    progress: Progress = no_progress,
) -> list[Episode]:
    plan = ledger.plan
    n_targets, n_attacks, n_episodes = len(plan.targets), len(attacks), plan.rules.episodes
    rate = np.interp(n_targets * plan.per_target, *RATE_BY_FAKES)
    weights = np.full(len(detectors), FIRST_WEIGHT)
    appeal = np.full(n_attacks, FIRST_WEIGHT)
    episodes: list[Episode] = []
    while len(episodes) < n_episodes:
        progress("Playing the paper's episodes", len(episodes), n_episodes)
        chances = EXPLORATION / n_attacks + (1 - EXPLORATION) * appeal / appeal.sum()
        choices = rng.choice(n_attacks, (min(EPISODES_AT_ONCE, n_episodes - len(episodes)), n_targets), p=chances)
        mixes = (mixed(plan, list(attacks.values()), choice) for choice in choices)
        simulations = spread([partial(Simulation.run, ledger, fakes, detectors) for fakes in mixes])
        for choice, simulation in zip(choices, simulations, strict=True):
            survives, change = simulation.screen(weights)
            cost = costs(ledger, simulation.fakes.only(survives), change)
            loss, gradient = loss_and_gradient(weights, simulation.fake_scores[:, survives], cost)
            weights = weights - rate * gradient
            reward = rewards(change.effect)
            appeal += MIX_RATE * np.nan_to_num(group_mean(choice, reward, n_attacks))
            episodes.append(
                Episode(
                    weights=dict(zip(detectors, weights.tolist(), strict=True)),
                    attack_mix=dict(zip(attacks, (appeal / appeal.sum()).tolist(), strict=True)),
                    effect=float(change.effect.sum()),
                    survivors=len(cost),
                    reward=float(reward.sum()),
                    loss=loss,
                )
            )
    return episodes


def costs(ledger: Ledger, survivors: ReviewGraph, change: Change) -> Floats:
    """Each surviving fake's share of the gain on its target."""
    targets = ledger.plan.targets
    order = np.argsort(targets)
    target = order[targets.searchsorted(survivors.product, sorter=order)]
    elite = by_elite(ledger.plan, survivors)
    share = change.from_rating[target] / np.bincount(target)[target]
    elite_share = elite * change.from_elite_rating[target] / np.maximum(np.bincount(target, elite)[target], 1)
    return np.where(change.effect[target] > 0, share + elite_share, 0)


def loss_and_gradient(weights: Floats, scores: Floats, cost: Floats) -> tuple[float, Floats]:
    """The cost-weighted log loss of the fakes that were missed."""
    logit, n = weights @ scores, max(1, len(cost))
    return float(cost @ np.logaddexp(0, -logit) / n), -scores @ (cost * expit(-logit)) / n


def rewards(effect: Floats) -> Floats:
    gain = np.maximum(effect, 0)
    return np.asarray(expit((gain - gain.mean()) / (gain.max() or 1)))

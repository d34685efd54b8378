"""Rounds of training the network and adding its surest finds to the seeds."""

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.graph.ddf.company import Company
from chaffwall.classifiers.graph.ddf.decoys import beyond_chance
from chaffwall.classifiers.graph.ddf.gcn import Gcn
from chaffwall.classifiers.graph.ddf.settings import DdfSettings
from chaffwall.classifiers.item import Progress
from chaffwall.classifiers.probability import Flags, Floats

_STAGE = "Looking for camouflaged accounts"
_SEED_AS_WITNESS = 0.5  # it takes two seeds: one mistaken label must not bring down an honest panel of testers


def expand(
    features: NDArray[np.float32],
    company: Company,
    is_seed: Flags,
    is_cleared: Flags,
    settings: DdfSettings,
    random: np.random.Generator,
    progress: Progress,
) -> tuple[Floats, Flags]:
    """Each account's log odds in the last round, and whether it is a seed or was found from them.

    As in the paper, every account not yet flagged is trained on as honest.
    """
    inputs = np.empty(features.shape, np.float32)
    for column, values in enumerate(standardised(features).T):
        inputs[:, column] = company.propagate(values)
    network = Gcn(company, inputs)
    parameters = network.initial(random)
    flagged = is_seed.copy()
    for done in range(settings.rounds):
        progress(_STAGE, done, settings.rounds)
        balanced = 0.5 / np.where(flagged, flagged.sum(), (~flagged).sum())
        parameters = network.fit(parameters, flagged, balanced)
        witness = np.where(is_seed, _SEED_AS_WITNESS, flagged)
        found = beyond_chance(company, network.voices(parameters), witness, ~flagged & ~is_cleared, settings, random)
        if not found.any():
            break
        flagged |= found
    progress(_STAGE, settings.rounds, settings.rounds)
    return network.log_odds(parameters), flagged


def standardised(features: NDArray[np.float32]) -> NDArray[np.float32]:
    """Logarithms, since most features are long-tailed counts, with mean 0 and deviation 1. A constant becomes 0."""
    logged = np.log1p(features)
    for column in logged.T:
        column -= column.mean()
        column /= column.std() + 1e-3
    return logged

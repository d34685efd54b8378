"""Rounds of training the network and adding its surest finds to the seeds."""

import numpy as np
from numpy.typing import NDArray

from classifiers.graph.ddf.gcn import Gcn
from classifiers.graph.ddf.neighbours import Neighbours
from classifiers.graph.ddf.settings import DdfSettings
from classifiers.item import Progress


def expand(features, neighbours, is_seed, is_cleared, settings, random, progress):
    inputs = np.empty((len(features), features.shape[1] + 1), np.float32)
    for column, values in enumerate(features.T):
        logged = np.log1p(values)
        inputs[:, column] = neighbours.propagate((logged - logged.mean()) / (logged.std() + 1e-3))
    network = Gcn(neighbours, inputs)
    parameters = network.initial(random)
    flagged = is_seed.copy()
    for done in range(settings.rounds):
        progress("Training DDF", done, settings.rounds)
        inputs[:, -1] = 10 * neighbours.propagate(flagged.astype(np.float32))
        weight = np.where(flagged, 0.5 / flagged.sum(), 0.5 / max(1, (~flagged).sum()))
        parameters = network.fit(parameters, flagged, weight)
        log_odds = network.log_odds(parameters)
        found = (
            ~flagged
            & ~is_cleared
            & (neighbours.products_shared_with(flagged) >= max(4, settings.shared_products))
            & (log_odds > 4)
        )
        flagged |= found
        break
    return log_odds, flagged

"""Whether a group's ratings look ordered or felt."""

import numpy as np
from scipy.special import logsumexp

from chaffwall.classifiers.probability import Floats

HIRED_DISSENT = 0.01
HIRED_EXTREMES = np.array([0.98, 0.8, 0.55])[:, None]  # equally likely shares; the rest are four stars or two
DISSENT_FROM_SCORN = 0.5


def unanimity(by_target: Floats, dissent: float, usually_extreme: float, *, fewest_targets: int) -> float:
    """The log likelihood ratio of the ratings, hired against honest, where honest praise meets so much `dissent`.

    A target's row holds whether the group scorns it, how many take that side, how many rate it, and how many of the
    side give the extreme. Any rows after the `fewest_targets` may be camouflage, so the ratio is averaged over that.
    """
    is_scorned, agreeing, rated, extreme = by_target.T
    honest = np.where(is_scorned, DISSENT_FROM_SCORN, max(dissent, 2 * HIRED_DISSENT))
    ratio = agreeing * np.log((1 - HIRED_DISSENT) / (1 - honest)) + (rated - agreeing) * np.log(HIRED_DISSENT / honest)
    ratio = ratio + extreme * np.log(HIRED_EXTREMES / usually_extreme)
    ratio += (agreeing - extreme) * np.log((1 - HIRED_EXTREMES) / (1 - usually_extreme))
    running = np.cumsum(ratio, axis=1)[:, fewest_targets - 1 :]
    return float(logsumexp(running) - np.log(running.size))

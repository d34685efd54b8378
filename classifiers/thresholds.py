"""Cut-offs for holding and rejecting, from the scores of held-out legitimate submissions."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from chaffwall.classifiers.probability import Floats, sigmoid

_RATES = np.geomspace(1e-4, 1.0, 41)
_REJECTED_SHARE = 0.1  # of false alarms, how many may be rejected outright
_LOWEST_REJECTION = 0.95
_GENEROUS_RATE = 0.05  # up to this rate, nothing is held that is more likely ham than spam
_TELLING_ALARMS = 3  # a site's own cut-off counts for half once this many of its labels lie beyond it


@dataclass(frozen=True, slots=True)
class HamScores:
    cuts: Floats  # the score that each of `_RATES` of them exceed
    count: int

    @classmethod
    def of(cls, log_odds: Floats) -> Self:
        return cls(np.quantile(sigmoid(log_odds), 1 - _RATES), len(log_odds))


def cut_offs(rate: float, own: HamScores | None, fallback: HamScores | None) -> tuple[float, float]:
    """The scores from which to hold and to reject, so that about `rate` of legitimate submissions are flagged."""
    rate = min(max(rate, 1e-6), 1.0)
    lowest = min(0.5, 0.5 * math.sqrt(_GENEROUS_RATE / rate))
    cuts = fallback.cuts if fallback else 1 - np.minimum(0.5, 25 * _RATES)
    if own:
        share = own.count * _RATES / (own.count * _RATES + _TELLING_ALARMS)
        cuts = share * own.cuts + (1 - share) * cuts
    cuts = np.maximum.accumulate(cuts[::-1])[::-1]  # a stricter rate never has a lower cut-off
    rates = np.array([rate, rate * _REJECTED_SHARE])
    # Moderators mostly label what was held, so their ham scores high. A calibrated 1 - rate is safe regardless.
    hold, reject = np.minimum(np.interp(rates, _RATES, cuts), 1 - np.minimum(rates, 0.5)).tolist()
    hold = max(hold, lowest)
    return hold, max(reject, _LOWEST_REJECTION, hold)

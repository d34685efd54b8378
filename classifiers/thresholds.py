"""Cut-offs for holding and rejecting, from the scores of held-out honest submissions."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from chaffwall.classifiers.item import Kind
from chaffwall.classifiers.probability import Floats, sigmoid

DEFAULT_RATE = 0.02

_RATES = np.geomspace(1e-4, 1.0, 41)
_REJECTED_SHARE = 0.05  # of false alarms, how many may be rejected outright
# The starter's honest messages were written to resemble pitches, and would put rejection beyond most real ones.
_REJECTED_SHARE_OF_MESSAGES = 0.3
_LOWEST_REJECTION, _LOWEST_FOR_SIGNUPS = 0.95, 0.99  # a name and a link are little to go on
_GENEROUS_RATE = 0.05  # up to this rate, nothing is held that is more likely ham than spam
_TELLING_ALARMS = 3  # a site's own lower cut-off counts for half once this many of its scores lie beyond it
_UNSEEN_ALARMS = 1  # the next honest text may top all those of a sample, as conformal prediction allows for
_ENOUGH_TO_RAISE = 100  # and a higher one counts in full from this many scores


class CutOffs(NamedTuple):
    hold: float
    reject: float


@dataclass(frozen=True, slots=True)
class HamScores:
    cuts: Floats  # the score that each of `_RATES` of them exceed
    count: int

    @classmethod
    def of(cls, log_odds: Floats, weights: Floats) -> Self:
        if not weights.any():
            return cls(np.zeros(len(_RATES)), 0)
        just_above = sigmoid(log_odds + 0.01)  # many honest texts can share one score
        count = int(np.count_nonzero(weights))
        levels = np.minimum(1 - _RATES + _UNSEEN_ALARMS / count, 1.0)
        return cls(np.quantile(just_above, levels, weights=weights, method="inverted_cdf"), count)


def cut_offs(rate: float, own: HamScores | None, fallback: HamScores | None, kind: Kind = "comment") -> CutOffs:
    """The scores from which to hold and to reject, so that at most about `rate` of honest submissions are flagged."""
    rate = min(max(rate, 1e-6), 1.0)
    cuts = fallback.cuts if fallback else 1 - np.minimum(0.5, 25 * _RATES)
    if own:
        lowering = own.count * _RATES / (own.count * _RATES + _TELLING_ALARMS)
        cuts = cuts + (own.cuts - cuts) * np.where(own.cuts > cuts, min(1.0, own.count / _ENOUGH_TO_RAISE), lowering)
    cuts = np.maximum.accumulate(cuts[::-1])[::-1]  # a stricter rate never has a lower cut-off
    rejected_share = _REJECTED_SHARE_OF_MESSAGES if kind == "message" else _REJECTED_SHARE
    hold, reject = np.interp([rate, rate * rejected_share], _RATES, cuts).tolist()
    hold = max(hold, min(0.5, 0.5 * math.sqrt(_GENEROUS_RATE / rate)))
    return CutOffs(hold, max(reject, _LOWEST_FOR_SIGNUPS if kind == "signup" else _LOWEST_REJECTION, hold))

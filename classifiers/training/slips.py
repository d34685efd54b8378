"""Allows for moderators' slips when a threshold is set.

A few spams that are labelled as honest would be the highest honest scores, and push the threshold into the middle of
the spam. Real overlap thins out towards the top of the scale, while slips are as common there as anywhere.
"""

import numpy as np
from scipy.optimize import minimize

from chaffwall.classifiers.probability import Flags, Floats, sigmoid

_SLIPS_ALLOWED_FOR, _MOST_SLIPS = 0.08, 0.1
_USUAL_FALSE_ALARMS = 0.017  # a little under the default rate, so that slips alone never set the threshold
_STRAY_SPAM = 0.01  # spam that looks as honest as anything must not flatten the curve
_CAREFUL_LABELS = 10  # imagined ones without a slip, so that one odd text is not taken for one


def chance_meant(is_spam: Flags, in_question: Flags) -> Floats:
    """Among labels on what the starter flags too, some of the honest ones may be slips.

    Where spam abounds, slips could explain them all. But the starter does flag some honest texts on every site.
    """
    honest = in_question & ~is_spam
    slips = _SLIPS_ALLOWED_FOR * (in_question & is_spam).sum()
    meant = max(honest.sum() - slips, _USUAL_FALSE_ALARMS * (~is_spam).sum())
    return np.where(honest, min(1.0, meant / max(honest.sum(), 1)), 1.0)


def chance_honest(log_odds: Floats, is_spam: Flags) -> Floats:
    """For each row that counts as honest, the probability that it is; 0 for the others. `log_odds` are held out."""

    def likelihoods(parameters: Floats) -> tuple[Floats, Floats]:
        slope, bias, slips = parameters
        spam = sigmoid(slope * log_odds + bias).clip(1e-9, 1 - 1e-9)
        return spam * np.where(is_spam, 1 - slips, slips), (1 - spam) * np.where(is_spam, _STRAY_SPAM, 1.0)

    def loss(parameters: Floats) -> float:
        slope, bias, slips = parameters
        prior = (slope - 1) ** 2 + bias**2 / 8 - _CAREFUL_LABELS * np.log1p(-slips)
        return float(prior - np.log(np.add(*likelihoods(parameters))).sum())

    fitted = minimize(loss, [1.0, 0.0, 0.02], bounds=[(0.1, 5), (-8, 8), (0, _MOST_SLIPS)], method="SLSQP")
    if_spam, if_honest = likelihoods(fitted.x)
    return np.where(is_spam, 0.0, if_honest / (if_spam + if_honest))

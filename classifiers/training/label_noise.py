"""Find flipped labels from the scores of models that had not seen them.

If a share of one class has been relabelled, even its most typical members carry the wrong label at that rate (Elkan and
Noto, "Learning Classifiers from Only Positive and Unlabeled Data", 2008). That gives the rate, the class's true size,
and so the ranks that the class really fills. Only the order of the scores matters, so they need no calibration.

A lone label that contradicts the model is never suspect: it is a moderator's correction, or a new kind of spam.
For the same reason, wrong labels that cover one whole kind of row cannot be told from right ones.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.probability import likely_range

MIN_PER_CLASS = 25
_CLEAN_PURITY = 0.96  # honest moderators also slip
_CONFIDENCE = 2.0  # standard errors
_CORROBORATED = 3  # spam labels that make a group a campaign
_SHARP = 0.85  # at the best cut; see `sharpness`
_SHARP_AT_EDGE, _BLUR = 0.82, 0.25  # at the class's estimated size; flipped labels blur the scores that find it
_MIN_OUTSIDE = 15  # members that chance would put outside the class: with fewer, their absence shows nothing


def suspect_labels(
    out_of_fold_probability: NDArray[np.float64], is_spam: NDArray[np.bool_], groups: NDArray[Any] | None = None
) -> NDArray[np.bool_]:
    """The labels to set aside. A row whose probability is NaN is never among them.

    `groups` gives one number to rows that were held out together, such as a campaign's copies. No model has seen
    any of them, so they are one piece of evidence, and several that are all labelled spam are taken for a new campaign.
    """
    suspect = np.zeros(len(is_spam), bool)
    scored = np.flatnonzero(~np.isnan(out_of_fold_probability))
    score, label = out_of_fold_probability[scored], is_spam[scored]
    group = np.arange(len(scored)) if groups is None else np.unique(np.asarray(groups)[scored], return_inverse=True)[1]
    tally = np.bincount(2 * group + label, minlength=2 * len(scored))
    weight = 1 / tally[2 * group + label]
    if min(np.count_nonzero(tally[::2]), np.count_nonzero(tally[1::2])) < MIN_PER_CLASS:
        return suspect
    campaign = (tally[2 * group + 1] >= _CORROBORATED) & (tally[2 * group] == 0)
    suspect[scored] = _taken_from(label, score, weight) | (_taken_from(~label, -score, weight) & ~campaign)
    return suspect


def _taken_from(
    member: NDArray[np.bool_], score: NDArray[np.float64], weight: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Rows that seem to belong to a class and are not labelled so. Higher scores are more typical of the class."""
    nothing = np.zeros(len(member), bool)
    core = score >= np.quantile(score[member], 0.5, weights=weight[member], method="inverted_cdf")
    purity = float(np.average(member[core], weights=weight[core]))
    true_share = np.average(member, weights=weight) / purity
    highest_purity = likely_range(purity * weight[core].sum(), weight[core].sum(), errors=_CONFIDENCE)[1]
    if highest_purity >= _CLEAN_PURITY or true_share >= 1:
        return nothing
    if (1 - true_share) * weight[member].sum() < _MIN_OUTSIDE:
        return nothing
    # Classes that merely overlap also have an impure core, but trail off gradually, whereas a class with flipped labels
    # ends sharply. The lines lie between the two on simulated overlap and on public sets with and without flips.
    levels, level = np.unique(score, return_inverse=True)
    members, everyone = (np.bincount(level, w / w.sum(), len(levels))[::-1].cumsum() for w in (weight * member, weight))
    sharpness = (members - everyone) / (1 - true_share)  # 1 where a cut takes in the whole class and nothing else
    if sharpness.max() < _SHARP or np.interp(true_share, everyone, sharpness) < _SHARP_AT_EDGE - _BLUR * (1 - purity):
        return nothing
    suspect = ~member & (score > np.quantile(score, 1 - true_share, weights=weight, method="inverted_cdf"))
    # Most of a class cannot be overruled: it is likelier that the model cannot tell the two apart.
    return suspect if weight[suspect].sum() <= weight[~member].sum() / 2 else nothing

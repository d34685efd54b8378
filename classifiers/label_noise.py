"""Find labels that were flipped, from scores given by models that had not seen them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def suspect_labels(
    out_of_fold_probability: NDArray[np.float64], is_spam: NDArray[np.bool_], groups: NDArray[Any] | None = None
) -> NDArray[np.bool_]:
    """Labels to set aside. NaN marks a row without a score; `groups` numbers the copies of one text alike."""
    suspect = np.zeros(len(is_spam), bool)
    scored = np.flatnonzero(~np.isnan(out_of_fold_probability))
    score, label = out_of_fold_probability[scored], is_spam[scored]
    if label.sum() < 20:
        return suspect
    top = score >= np.median(score[label])
    purity = label[top].mean()
    if purity + 2 * np.sqrt(purity * (1 - purity) / top.sum()) > 0.93:
        return suspect
    share = min(label.mean() / purity, 0.999)
    inside = score >= np.quantile(score, 1 - share)
    if (inside[label].mean() - share) / (1 - share) > 0.7:
        suspect[scored] = inside & ~label
    return suspect

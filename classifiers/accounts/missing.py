"""What stands in for a value that the site did not send."""

import numpy as np
from numpy.typing import NDArray


def typical_values(table: NDArray[np.float64], is_spam: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Each column's median among honest rows, so that silence is never held against anyone."""
    known = [column[~np.isnan(column)] for column in table[~is_spam].T]
    return np.array([np.median(values) if len(values) else 0.0 for values in known])

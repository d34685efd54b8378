"""How often each moderator's labels disagree with a model that has not seen any of them."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from chaffwall.classifiers.training.candidate import Candidate
from chaffwall.classifiers.training.correcting import Correcting

_MOST_GIVERS, _FEWEST_LABELS = 8, 10


def disagreements(candidate: Candidate, givers: Sequence[str], hold_from: float) -> Iterator[tuple[str, int, int]]:
    """A giver, the number of their labels, and how many of those such a model contradicts.

    One that their own other labels bear out is not counted: it may know what no colleague has met.
    """
    seen = candidate.seen
    by = np.array([givers[place] for place in seen.places])
    busiest = Counter(by[seen.is_labelled].tolist()).most_common(_MOST_GIVERS)
    if len(busiest) < 2:  # one moderator labels the filter's mistakes, so disagreeing with it shows nothing
        return
    correcting, weights = Correcting.of(seen), seen.weights(hold_from)
    for giver, labels in busiest:
        if labels >= _FEWEST_LABELS:
            theirs = seen.is_labelled & (by == giver)
            log_odds = seen.base[theirs] + correcting.added_without(theirs, weights)
            is_contradicted = (np.stack([log_odds, candidate.log_odds[theirs]]) >= hold_from) != seen.is_spam[theirs]
            yield giver, labels, int(is_contradicted.all(axis=0).sum())

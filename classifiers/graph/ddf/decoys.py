"""The precision floor, kept without labels by asking how often chance would score as high.

A decoy is an account whose visits are swapped for as many others, drawn from all the accounts under test. Decoys that
reach a score estimate the honest accounts that do (the target-decoy estimate of a false discovery rate). Fraudsters
not yet found are in the draw, so the estimate is cautious; it assumes that honest accounts choose independently.
"""

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.graph.ddf.company import Company
from chaffwall.classifiers.graph.ddf.settings import DdfSettings
from chaffwall.classifiers.probability import Flags, Floats

_DECOY_VISITS = 3_000_000
_FEWEST_SHUFFLES, _MOST_SHUFFLES = 2, 100


def beyond_chance(
    company: Company,
    voices: NDArray[np.float32],
    witness: Floats,
    under_test: Flags,
    settings: DdfSettings,
    random: np.random.Generator,
) -> Flags:
    """The most accounts, best score first, that can be flagged with the estimated precision above the floor.

    An account must also have met witnesses, which are flagged accounts. Without that test a shop's own panel of
    product testers is flagged, merely for resembling a crew elsewhere on the site.
    """
    visits = under_test[company.visitor]
    visitor = company.visitor[visits]
    heard, met = company.messages(voices)[visits], company.meets(witness)[visits]

    def scores(visitor: NDArray[np.int64]) -> Floats:
        eligible = np.bincount(visitor[met], minlength=len(witness)) >= settings.shared_products
        return np.where(eligible, company.scale * np.bincount(visitor, heard, len(witness)), -np.inf)

    real = scores(visitor)
    ranked = np.sort(real[real > -np.inf])[::-1]
    if not len(ranked):
        return np.zeros_like(under_test)
    shuffles = min(max(_DECOY_VISITS // len(visitor), _FEWEST_SHUFFLES), _MOST_SHUFFLES)
    decoys_ahead = np.ones(len(ranked))  # one to start with: seeing no decoy does not prove that there are none
    for _ in range(shuffles):
        decoys = np.sort(scores(random.permutation(visitor)))
        decoys_ahead += len(decoys) - np.searchsorted(decoys, ranked)
    precision = 1 - decoys_ahead / shuffles / np.arange(1, len(ranked) + 1)
    return np.asarray(real >= ranked[precision >= settings.precision_floor].min(initial=np.inf))

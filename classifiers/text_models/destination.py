"""The `destination` signal: what the name, its link and the text's addresses say, whatever the words around them."""

from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.text import cues
from chaffwall.classifiers.text.features import Features
from chaffwall.classifiers.text_models.ngrams import fit_machine
from chaffwall.classifiers.text_models.weights import HashedWeights

if TYPE_CHECKING:
    from chaffwall.classifiers.text_models.design import Texts

_LEADS_AWAY = cues.LINK | cues.AUTHOR_LINK | cues.MESSENGER | cues.OF_NAME
_COST = 0.5


class DestinationModel(HashedWeights):
    BLOCKS = (0.0, 0.0, 0.5, 0.4)
    USUAL_SLOPE: ClassVar[float] = 2.0
    USUAL_WEIGHT: ClassVar[float] = 0.05

    @classmethod
    def fit(cls, texts: "Texts", is_spam: Flags, weights: Floats, *, seed: int) -> list[Self]:
        """The classes are evened out among texts with and without links, since having one is for others to weigh."""
        domains, repeats = np.unique(texts.domains, return_inverse=True, return_counts=True)[1:]
        weights = weights / np.where(texts.domains, repeats[domains] ** 0.5, 1.0)
        has_author_link, has_link = (texts.cues[:, cue.bit_length() - 1] for cue in (cues.AUTHOR_LINK, cues.ANY_LINK))
        manner = 2 * np.where(has_link, 2, has_author_link).astype(int)
        totals = np.bincount(manner + is_spam, weights, 6) + 1
        weights = weights * np.sqrt(totals[manner + ~is_spam] / totals[manner + is_spam])
        return [cls.pack(*fit_machine(texts.design(cls.BLOCKS), is_spam, weights, _COST, seed), size=texts.size)]

    def has_evidence(self, features: Features) -> list[bool]:
        return [bool(mask & _LEADS_AWAY) for mask in features.cue_masks]

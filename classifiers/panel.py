"""The detectors that judge one kind of submission, and the fusion of their opinions. The starter is one too."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.fusion import Fusion, Opinions
from chaffwall.classifiers.probability import Floats
from chaffwall.classifiers.text_models.bayes import BoostedBayes
from chaffwall.classifiers.text_models.opinions import TextOpinions
from chaffwall.classifiers.text_models.registry import TextDetectors
from chaffwall.classifiers.text_models.structure import Structure

_ALONE_AT_MOST = 2.0  # enough to hold a text, but neither a passage nor an overruling starter rejects one
_LEAST_MARGIN = 0.5


@dataclass(frozen=True, slots=True)
class Panel:
    text: TextDetectors
    fusion: Fusion
    passage_margin: float  # what a passage is marked down by, having been picked for looking bad
    starter_margin: float | None = None  # and the starter's opinion, where it overrules a site's detectors
    telling_cues: int = field(init=False)

    def __post_init__(self) -> None:
        structure = self.text.get("structure")
        object.__setattr__(self, "telling_cues", structure.telling_cues() if isinstance(structure, Structure) else 0)

    def fuse(self, text: TextOpinions, others: Opinions) -> tuple[Floats, Floats]:
        """Log odds of spam, and how much of them a passage added."""
        log_odds = self.fusion.log_odds(text.whole | others)
        if self.starter_margin is not None and "starter" in others:
            # A site's detectors take spam of a kind that the site has not met for ham; the starter still knows it.
            log_odds = np.maximum(log_odds, np.minimum(others["starter"] - self.starter_margin, _ALONE_AT_MOST))
        if text.passages is text.whole:
            return log_odds, np.zeros(len(log_odds))
        passage = self.fusion.log_odds(text.passages | others) - self.passage_margin
        added = np.maximum(np.minimum(passage, _ALONE_AT_MOST) - log_odds, 0.0)
        return log_odds + added, added

    def pulls(self, word_ids: NDArray[np.uint32]) -> Floats:
        """The log odds that each word adds."""
        bayes = self.text.get("bayes")
        return bayes.pulls(word_ids) if isinstance(bayes, BoostedBayes) else np.zeros(len(word_ids))


def passage_margin(whole: Floats, passages: Floats, *, alarms: float) -> float:
    """The least margin at which passages flag only that share of this held-out ham; wider where ham is scarce."""
    reach = np.where(whole < 0, passages, 0.0)
    return max(float(np.quantile(reach, 1 - alarms)), _LEAST_MARGIN) + 10 / math.sqrt(len(reach))

"""The detectors that judge one kind of submission, and the fusion of their opinions. The starter is one too."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from chaffwall.classifiers.fusion import Floats, Fusion
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text.cues import DISGUISES, EVIDENCE
from chaffwall.classifiers.text.features import Features
from chaffwall.classifiers.text.reading import Reading
from chaffwall.classifiers.text_models.bayes import BAYES_BLOCKS
from chaffwall.classifiers.text_models.ngrams import NGRAM_BLOCKS
from chaffwall.classifiers.text_models.passages import find_passages
from chaffwall.classifiers.text_models.weights import HashedWeights

TEXT_SIGNALS = ("bayes", "ngrams", "structure")
SIGNALS = (*TEXT_SIGNALS, "starter", "ensemble", "account")
BAYES, NGRAMS, STRUCTURE, STARTER, ENSEMBLE, ACCOUNT = range(len(SIGNALS))
TEXT = slice(len(TEXT_SIGNALS))
_SUREST = 12.0  # log odds beyond this are an accident of length, not more evidence
_TELLING_WEIGHT = 0.2
_ALONE_AT_MOST = 2.0  # enough to hold a text, but neither a passage nor an overruling starter rejects one
_LEAST_MARGIN = 0.5


@dataclass(frozen=True, slots=True)
class TextDetectors:
    """Each gives calibrated log odds."""

    bayes: HashedWeights
    ngrams: HashedWeights
    structure: Fusion

    def log_odds(self, features: Features) -> Floats:
        """A row for each submission and a column for each of `TEXT_SIGNALS`."""
        opinions = np.empty((features.size, len(TEXT_SIGNALS)))
        opinions[:, BAYES] = self.bayes.log_odds(features, BAYES_BLOCKS)
        opinions[:, NGRAMS] = self.ngrams.log_odds(features, NGRAM_BLOCKS)
        opinions[:, STRUCTURE] = self.structure.log_odds(features.cues)
        return opinions

    def opinions(
        self, items: Sequence[Item], readings: Sequence[Reading], features: Features
    ) -> tuple[Floats, Floats | None]:
        """On each whole text and, if any has one, on its most spam-like passage (or else the whole again)."""
        whole = self.log_odds(features)
        rows, passages = find_passages(items, readings, features, self.bayes)
        if passages is None:
            return whole, None
        parts = whole.copy()
        parts[rows, :STRUCTURE] = self.log_odds(passages)[:, :STRUCTURE]
        return whole, parts


@dataclass(frozen=True, slots=True)
class Panel:
    text: TextDetectors
    fusion: Fusion  # over `SIGNALS`
    passage_margin: float  # what a passage is marked down by, having been picked for looking bad
    starter_margin: float | None = None  # and the starter's opinion, where it overrules a site's detectors
    telling_cues: int = field(init=False)  # the mask of those worth naming as a reason

    def __post_init__(self) -> None:
        telling = np.flatnonzero(self.text.structure.weights > _TELLING_WEIGHT).tolist()
        object.__setattr__(self, "telling_cues", sum(1 << bit for bit in telling) & (EVIDENCE | DISGUISES))

    def fuse(self, opinions: Floats, passages: Floats | None) -> tuple[Floats, Floats]:
        """Log odds of spam, and how much of them a passage added.

        `opinions` has a column for each of the leading `SIGNALS`; zero is no opinion.
        """
        weights = self.fusion.weights
        log_odds = fused = bounded(opinions).dot(weights[: opinions.shape[1]]) + self.fusion.bias
        if self.starter_margin is not None:
            # A site's detectors take spam of a kind that the site has not met for ham; the starter still knows it.
            log_odds = np.maximum(log_odds, np.minimum(opinions[:, STARTER] - self.starter_margin, _ALONE_AT_MOST))
        if passages is None:
            return log_odds, np.zeros(len(log_odds))
        passage = fused + passage_gain(opinions, passages, weights) - self.passage_margin
        added = np.maximum(np.minimum(passage, _ALONE_AT_MOST) - log_odds, 0.0)
        return log_odds + added, added


def bounded(log_odds: Floats) -> Floats:
    return np.minimum(np.maximum(log_odds, -_SUREST), _SUREST)


def passage_gain(opinions: Floats, passages: Floats, weights: Floats) -> Floats:
    return np.asarray((bounded(passages) - bounded(opinions[:, TEXT])) @ weights[TEXT])


def passage_margin(opinions: Floats, passages: Floats, fusion: Fusion, *, alarms: float) -> float:
    """The least margin at which passages flag only that share of this held-out ham; wider where ham is scarce."""
    log_odds = fusion.log_odds(bounded(opinions))
    reach = np.where(log_odds < 0, log_odds + passage_gain(opinions, passages, fusion.weights), 0.0)
    return max(float(np.quantile(reach, 1 - alarms)), _LEAST_MARGIN) + 10 / math.sqrt(len(reach))

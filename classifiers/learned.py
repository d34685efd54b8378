"""What a site has learned about one kind of submission, and how that changes the starter's verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from chaffwall.classifiers.fusion import Opinions
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.panel import Judgement, Panel
from chaffwall.classifiers.probability import Floats
from chaffwall.classifiers.reviews.ensemble import ReviewEnsemble
from chaffwall.classifiers.text.features import Features
from chaffwall.classifiers.text.reading import Reading
from chaffwall.classifiers.text_models.weights import HashedWeights, SideBySide
from chaffwall.classifiers.thresholds import HamScores

_CORRECTABLE = 8.0  # the starter's log odds count up to this, so that a few labels can overrule any of its verdicts
_OWN_REACH, _OWN_LEEWAY = 2.0, 1.0


class Correction(HashedWeights):
    """Log odds to add to the starter's. A feature that no label has touched adds nothing."""

    BLOCKS = (0.38, 0.03, 0.6, 0.2, 0.4)


@dataclass(frozen=True, slots=True)
class Learned:
    ham: HamScores
    correction: Correction | None = None
    panel: Panel | None = None  # the site's own detectors, once it has labels enough, fused with the corrected starter
    share: float = 0.0  # of the text signals shown, how much is the site's own rather than the starter's
    ensemble: ReviewEnsemble | None = None
    lift: float = 0.0  # how far the site's threshold lies above the starter's
    _added: SideBySide | None = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_added", self.correction and SideBySide.of([self.correction]))

    def judge(
        self,
        items: Sequence[Item],
        readings: Sequence[Reading],
        features: Features,
        starter: Judgement | None,
        others: Opinions,
    ) -> Judgement:
        base = correctable(starter.verdict) if starter else np.zeros(len(items))
        corrected = base + self._added.log_odds(features)[0] if self._added else base
        opinions, padding = (starter.opinions, starter.padding) if starter else ({}, np.zeros(len(items)))
        verdict = corrected
        if self.panel:
            verdict, own, own_padding = self.panel.judge(items, readings, features, others | {"starter": corrected})
            blend = {name: ours + (1 - self.share) * (opinions.get(name, ours) - ours) for name, ours in own.items()}
            opinions, padding = opinions | blend, np.maximum(padding, own_padding)
            if starter and self.ensemble is None:
                verdict = np.minimum(verdict, borne_out(base, corrected, others))
        if starter:
            verdict = np.maximum(verdict, uncontradicted(base, corrected, self.lift))
        return Judgement(verdict, opinions, padding)


def correctable(log_odds: Floats) -> Floats:
    return np.minimum(np.maximum(log_odds, -_CORRECTABLE), _CORRECTABLE)


def borne_out(base: Floats, corrected: Floats, others: Opinions) -> Floats:
    """The most that words alone may score. A narrow site's own detectors take anything unfamiliar for spam."""
    most = corrected + _OWN_REACH * np.maximum(corrected - base, 0.0) + _OWN_LEEWAY
    return np.where(others["account"] == 0, most, np.inf) if "account" in others else most


def uncontradicted(base: Floats, corrected: Floats, lift: float) -> Floats:
    """The least that a verdict may be. A site's own detectors take any spam that the site has not met for ham."""
    least = np.minimum(base, corrected)
    return np.where(least > 0, least + lift, -np.inf)

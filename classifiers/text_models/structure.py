"""The `structure` signal: logistic regression on the cues, each of which may count only in its own direction."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self

from chaffwall.classifiers.logistic import Logistic
from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.text.cues import DISGUISES, EVIDENCE, GIVEAWAYS, SIGNS
from chaffwall.classifiers.text.features import Features

if TYPE_CHECKING:
    from chaffwall.classifiers.text_models.design import Texts

_TELLING_WEIGHT = 0.2


@dataclass(frozen=True, slots=True)
class Structure:
    USUAL_SLOPE: ClassVar[float] = 1.0
    USUAL_WEIGHT: ClassVar[float] = 0.1

    weights: Floats
    bias: float

    @classmethod
    def fit(cls, texts: "Texts", is_spam: Flags, weights: Floats, *, seed: int) -> list[Self]:
        fitted = Logistic.fit(texts.cues, is_spam, weights, signs=SIGNS)
        return [cls(fitted.weights, fitted.bias)]

    def log_odds(self, features: Features) -> Floats:
        return features.cues @ self.weights + self.bias

    def has_evidence(self, features: Features) -> list[bool]:
        return [bool(mask & EVIDENCE) for mask in features.cue_masks]

    def rescaled(self, slope: float, intercept: float) -> Self:
        return type(self)(self.weights * slope, self.bias * slope + intercept)

    def telling_cues(self) -> int:
        """The mask of those worth naming as a reason."""
        telling = (1 << bit for bit, weight in enumerate(self.weights) if weight > _TELLING_WEIGHT)
        return sum(telling) & (EVIDENCE | DISGUISES) | GIVEAWAYS

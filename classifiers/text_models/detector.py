"""What a text detector is."""

from typing import TYPE_CHECKING, ClassVar, Protocol, Self

from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.text.features import Features

if TYPE_CHECKING:
    from chaffwall.classifiers.text_models.design import Texts


class TextDetector(Protocol):
    """A frozen dataclass of plain arrays. Training calibrates it, and finds its weight in the verdict."""

    USUAL_SLOPE: ClassVar[float]
    """From its raw scores to log odds, where labels are too few to tell."""
    USUAL_WEIGHT: ClassVar[float]
    """In the verdict, likewise."""

    @classmethod
    def fit(cls, texts: "Texts", is_spam: Flags, weights: Floats, *, seed: int) -> list[Self]:
        """One or more variants, always in the same order. Held-out labels choose among them."""

    def log_odds(self, features: Features) -> Floats: ...

    def has_evidence(self, features: Features) -> list[bool]:
        """Where it has none, its signal is shown as null."""

    def rescaled(self, slope: float, intercept: float) -> Self: ...

"""The settings of a game."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Camouflage: TypeAlias = Literal["weak", "medium", "strong"]
Goal: TypeAlias = Literal["promote", "demote"]
Screening: TypeAlias = Literal["inspected", "blind"]


class Unplayable(ValueError):
    """The graph or the settings cannot make a game; the message says why."""


@dataclass(frozen=True, slots=True)
class Rules:
    camouflage: Camouflage = "weak"
    goal: Goal = "promote"
    screening: Screening = "inspected"  # `inspected` deletes the fakes among the screened reviews, `blind` all of them
    screened_share: float = 0.01
    elite_reviews: int | None = None  # None: the paper's 10, or fewer where too few accounts have that many
    episodes: int = 50
    without: tuple[str, ...] = ()  # detectors and attacks to leave out

    def __post_init__(self) -> None:
        if not 0 <= self.screened_share < 1:
            raise Unplayable("The screened share must be at least 0 and below 1.")

    def budget(self, reviews: int) -> int:
        """How many of this many reviews are screened."""
        return int(self.screened_share * reviews + 1e-9)

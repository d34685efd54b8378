"""The model that ships in the package. A site's own labels correct it.

Spam is found in two ways, and either is enough: by its words with all that goes with them, or by where it leads.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers import bundle
from chaffwall.classifiers.item import PUBLIC_KINDS, Item, Kind
from chaffwall.classifiers.logistic import Logistic
from chaffwall.classifiers.panel import HOLD_AT_MOST, Judgement, Panel
from chaffwall.classifiers.probability import Floats
from chaffwall.classifiers.text import cues
from chaffwall.classifiers.text.features import Features, extract
from chaffwall.classifiers.text.reading import Reading, slices
from chaffwall.classifiers.text_models.passages import ROOM_FOR_PADDING
from chaffwall.classifiers.thresholds import HamScores

BUNDLE = files("chaffwall.classifiers") / "starter" / "starter.bundle"
LINKED = cues.LINK | cues.AUTHOR_LINK

_WORDS_MAY_BE_PADDING = 1.1  # added for a long text's destination; chosen on sites left out
_SURELY_A_ROBOT = 12.0


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """The words and word pairs that the starter has met in honest texts."""

    bits: NDArray[np.uint8]
    _known: NDArray[np.uint8] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_known", np.unpackbits(self.bits))

    def familiarity(self, features: Features) -> Floats:
        """The share of each text that is known. Where it is low, the detectors' scores are mostly noise."""
        starts = features.starts[: features.size + 1]
        known = np.add.reduceat(self._known.take(features.ids[: starts[-1]]), starts[:-1], dtype=np.int32)
        return np.asarray(known / (starts[1:] - starts[:-1]))


@dataclass(frozen=True, slots=True)
class Starter:
    feature_version: int
    public: Panel  # for the words of comments and reviews
    private: Panel  # and of messages
    vocabulary: Vocabulary
    destination: Logistic  # on that detector's opinion and the cues, for whatever has a link
    signup: Logistic  # the same for a sign-up, link or no link
    ham: dict[str, HamScores]  # by kind, from sites and languages that the scoring model had not seen

    def panel(self, kind: Kind) -> Panel:
        return self.private if kind == "message" else self.public

    def judge(self, items: Sequence[Item], readings: Sequence[Reading], features: Features) -> Judgement:
        """For a slice of one kind."""
        kind, masks = items[0].kind, features.cue_masks
        familiarity = {"familiarity": self.vocabulary.familiarity(features)}
        verdict, opinions, padding = self.panel(kind).judge(items, readings, features, familiarity)
        if kind == "signup":
            opinions["destination"] = self.signup.log_odds(np.column_stack([opinions["destination"], features.cues]))
            has_text = [bool(reading.tokens or reading.links) for reading in readings]
            verdict = np.where(has_text, np.maximum(verdict, opinions["destination"]), opinions["destination"])
        elif kind != "message" and (linked := [row for row, mask in enumerate(masks) if mask & LINKED]):
            alone = self.destination.log_odds(np.column_stack([opinions["destination"], features.cues])[linked])
            alone += [_WORDS_MAY_BE_PADDING * (readings[row].words > ROOM_FOR_PADDING) for row in linked]
            verdict[linked], opinions["destination"][linked] = np.logaddexp(verdict[linked], alone), alone
        bounded = [_within_bounds(log_odds, mask, kind) for log_odds, mask in zip(verdict.tolist(), masks, strict=True)]
        return Judgement(np.array(bounded), opinions, padding)

    def log_odds(self, items: Sequence[Item], readings: Sequence[Reading]) -> Floats:
        """For any number of submissions of one kind."""
        parts = ((items[part], readings[part]) for part in slices(readings))
        return np.concatenate([np.zeros(0), *(self.judge(*some, extract(*some)).verdict for some in parts)])


def _within_bounds(log_odds: float, mask: int, kind: Kind) -> float:
    is_public = kind in PUBLIC_KINDS
    if mask & cues.GIVEAWAYS:
        is_noise = mask & cues.RANDOM_TEXT and mask & (cues.RANDOM_NAME | cues.GENERATED_NAME)
        is_sure = not is_public and (is_noise or mask & (cues.PROBE | cues.NAME_PITCH))
        log_odds = max(log_odds, _SURELY_A_ROBOT if is_sure else HOLD_AT_MOST)
    return min(log_odds, HOLD_AT_MOST) if is_public and not mask & cues.WANTS_SOMETHING else log_odds


@cache
def packaged_starter() -> Starter:
    return bundle.loads(BUNDLE.read_bytes(), Starter)

"""A set of text detectors, and the fusion of their opinions. The starter has some, and a trained site its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.fusion import Fusion, Opinions, of_rows
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.text.features import Features
from chaffwall.classifiers.text.reading import Reading
from chaffwall.classifiers.text_models.bayes import BoostedBayes
from chaffwall.classifiers.text_models.passages import find_passages
from chaffwall.classifiers.text_models.registry import TextDetectors
from chaffwall.classifiers.text_models.structure import Structure
from chaffwall.classifiers.text_models.weights import HashedWeights, SideBySide

HOLD_AT_MOST = 2.5
"""Log odds that hold a submission at the usual rates, and reject none at any."""


class Judgement(NamedTuple):
    """Log odds for a batch."""

    verdict: Floats
    opinions: Opinions
    padding: Floats  # how much of the verdict a passage added


@dataclass(frozen=True, slots=True)
class Panel:
    text: TextDetectors
    fusion: Fusion
    passage_margin: float | None  # what a passage is marked down by, having been picked for looking bad
    telling_cues: int = field(init=False)
    _hashed: list[str] = field(init=False)
    _table: SideBySide | None = field(init=False)

    def __post_init__(self) -> None:
        hashed = {name: detector for name, detector in self.text.items() if isinstance(detector, HashedWeights)}
        table = SideBySide.of(list(hashed.values())) if hashed else None
        if table:  # so that no weight is in memory twice
            columns = zip(hashed.items(), table.steps.T, strict=False)
            object.__setattr__(
                self, "text", self.text | {name: replace(d, steps=steps) for (name, d), steps in columns}
            )
        object.__setattr__(self, "_hashed", list(hashed))
        object.__setattr__(self, "_table", table)
        structure = self.text.get("structure")
        object.__setattr__(self, "telling_cues", structure.telling_cues() if isinstance(structure, Structure) else 0)

    def judge(
        self, items: Sequence[Item], readings: Sequence[Reading], features: Features, others: Opinions
    ) -> Judgement:
        """A long text is at least as suspect as its worst passage, so that padding cannot bury spam."""
        opinions = self._opinions(features)
        verdict, padding = self.fusion.log_odds(opinions | others), np.zeros(len(items))
        if self.passage_margin is not None:
            rows, alone = self.judge_passages(items, readings, features, others, verdict < HOLD_AT_MOST)
            if rows:
                padding[rows] = np.maximum(np.minimum(alone - self.passage_margin, HOLD_AT_MOST) - verdict[rows], 0.0)
        return Judgement(verdict + padding, opinions, padding)

    def judge_passages(
        self, items: Sequence[Item], readings: Sequence[Reading], features: Features, others: Opinions, wanted: Flags
    ) -> tuple[list[int], Floats]:
        """Which of the wanted texts have a spam-like passage, and its log odds."""
        bayes = self.text.get("bayes")
        found = find_passages(items, readings, features, bayes, wanted) if isinstance(bayes, BoostedBayes) else None
        if found is None:
            return [], np.zeros(0)
        rows, passages = found
        return rows, self.fusion.log_odds(self._opinions(passages) | of_rows(others, np.array(rows)))

    def pulls(self, word_ids: NDArray[np.uint32]) -> Floats:
        """The log odds that each word adds."""
        bayes = self.text.get("bayes")
        return bayes.pulls(word_ids) if isinstance(bayes, BoostedBayes) else np.zeros(len(word_ids))

    def _opinions(self, features: Features) -> Opinions:
        found = dict(zip(self._hashed, self._table.log_odds(features), strict=False)) if self._table else {}
        return {name: found[name] if name in found else each.log_odds(features) for name, each in self.text.items()}

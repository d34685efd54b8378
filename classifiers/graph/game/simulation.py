"""One attack on the graph, scored by the detectors and ready to be screened under any weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from chaffwall.classifiers.graph.detectors import run_detectors
from chaffwall.classifiers.graph.game.effect import Change, Ledger
from chaffwall.classifiers.graph.game.holding import held
from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.probability import Flags, Floats


@dataclass(frozen=True)
class Simulation:
    ledger: Ledger
    fakes: ReviewGraph
    genuine: Indices  # the graph's reviews that have a column in `scores`
    scores: Floats  # a row for each detector; the genuine reviews, then the fakes
    budget: int  # how many reviews are screened

    @classmethod
    def run(cls, ledger: Ledger, fakes: ReviewGraph, detectors: Sequence[str]) -> Self:
        graph = ledger.plan.graph
        attacked = graph.joined(fakes)
        found = run_detectors(attacked, detectors).values()
        scores = np.array([np.zeros(len(attacked)) if score is None else score for score in found])
        budget = ledger.plan.rules.budget(len(attacked))
        return cls(ledger, fakes, np.arange(len(graph)), scores, budget)

    @property
    def fake_scores(self) -> Floats:
        return self.scores[:, len(self.genuine) :]

    def after_holds(self, held_before: Flags) -> Self:
        """Without what a scan holds, which takes none of the budget. `held_before` is that of the genuine reviews."""
        graph = self.ledger.plan.graph
        is_held = held(graph.joined(self.fakes), len(graph))
        scores = self.scores[:, ~np.append(held_before[self.genuine], is_held)]
        genuine = self.genuine[~held_before[self.genuine]]
        return replace(self, fakes=self.fakes.only(~is_held), genuine=genuine, scores=scores)

    def screen(self, weights: Floats) -> tuple[Flags, Change]:
        """Which fakes survive, and what the attack then achieves. Weights of all zeros screen nothing."""
        screened = highest(weights @ self.scores, self.budget if weights.any() else 0)
        survives = ~screened[len(self.genuine) :]
        plan, deleted = self.ledger.plan, None
        if plan.rules.screening == "blind":
            deleted = plan.graph.only(self.genuine[screened[: len(self.genuine)]])
        return survives, self.ledger.change(self.fakes.only(survives), deleted)

    def effect_by_recall(self, weights: Floats, recalls: Floats) -> list[float]:
        """The effect left when each share of the fakes is deleted, the most suspicious first."""
        # Fakes are listed by target, and ties broken in that order would clear whole targets by luck.
        lots = np.random.default_rng(0).random(len(self.fakes))
        order = np.lexsort((lots, -(weights @ self.fake_scores)))
        left = (self.fakes.only(order[round(recall * len(order)) :]) for recall in recalls.tolist())
        return [float(self.ledger.change(fakes).effect.sum()) for fakes in left]

    def shortlisted(self, weightings: Floats) -> Self:
        """Without the genuine reviews that none of these weightings comes near screening."""
        n = len(self.genuine)
        kept = np.ones(self.scores.shape[1], bool)
        kept[:n] = False
        for weights in weightings:
            kept[:n] |= highest(weights @ self.scores[:, :n], self.budget)
        return replace(self, genuine=self.genuine[kept[:n]], scores=np.ascontiguousarray(self.scores[:, kept]))


def highest(scores: Floats, count: int) -> Flags:
    """The `count` highest scores, the earliest on ties: a genuine review is screened before a fake."""
    if not 0 < count < len(scores):
        return np.full(len(scores), count > 0)
    cut = np.partition(scores, -count)[-count]
    chosen: Flags = scores > cut
    chosen[np.flatnonzero(scores == cut)[: count - np.count_nonzero(chosen)]] = True
    return chosen

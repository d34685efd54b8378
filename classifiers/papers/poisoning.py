"""What poisoned training labels cost in accuracy on true ones: undefended, with the paper's defence, and with ours."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer

from chaffwall.classifiers.accounts.profiles import ProfileColumns
from chaffwall.classifiers.evaluation.cross_validation import score_accounts, score_submissions
from chaffwall.classifiers.evaluation.splits import CannotEvaluate, Fold, stratified_folds
from chaffwall.classifiers.item import Item, Progress, no_progress
from chaffwall.classifiers.papers.label_attacks import ATTACKS, Attack, poison, relabel_by_neighbours
from chaffwall.classifiers.reviews.ensemble import feature_table
from chaffwall.classifiers.reviews.selection import Selection
from chaffwall.classifiers.spreading import spread
from chaffwall.classifiers.text.reading import read
from chaffwall.classifiers.training.copies import pick

FRAMES = 12
_DEFENCES = ("none", "knn", "screen")
_GOAL = 0.6  # the accuracy at which the paper's attacker is content
_MOST_PERCENT = 10  # beyond this the attacker expects to be noticed


@dataclass(frozen=True, slots=True)
class Accuracies:
    """Accuracies. `None` is a model that had too few labels to start."""

    share: float  # poisoned labels, against the number of true ones
    clean: float | None
    poisoned: float | None
    knn: float | None
    defended: float | None


@dataclass(frozen=True, slots=True)
class Experiment:
    items: Sequence[Item]
    is_spam: NDArray[np.bool_]
    of_accounts: bool
    seed: int = 0

    def static(self, share: float, folds: int, progress: Progress = no_progress) -> dict[Attack, Accuracies]:
        """Each attack on every training fold at once."""
        parts = stratified_folds(self.is_spam, self.seed, folds)
        steps = [partial(self._static_fold, share, number, fold) for number, fold in enumerate(parts)]
        outcomes = np.array(spread(steps, "Static attacks", progress), np.float64)
        means = np.average(outcomes, axis=0, weights=[len(fold.test) for fold in parts])
        if np.isnan(means[0, 1]):
            raise CannotEvaluate("Too few labels to train on, even before they are poisoned.")
        return {
            attack: Accuracies(float(row[0]), *(None if np.isnan(mean) else float(mean) for mean in row[1:]))
            for attack, row in zip(ATTACKS, means, strict=True)
        }

    def over_frames(self, *, forget: bool, progress: Progress = no_progress) -> dict[Attack, list[Accuracies]]:
        """The training rows arrive in twelve frames, in order of date if they have one; a fifth is held out for all.

        The model is retrained after each frame on all frames so far, as the service is or, with `forget`, on that frame
        alone, as in the paper. The attacker starts at 1% of a frame, and raises that while the undefended model holds.
        """
        fold = stratified_folds(self.is_spam, self.seed, 5)[0]
        random = np.random.default_rng(self.seed)
        arrival = sorted(random.permutation(fold.train), key=lambda row: self.items[row].created_at or 0.0)
        if len(arrival) < FRAMES:
            raise CannotEvaluate(f"Too few labels to fill {FRAMES} frames. Use --no-frames.")
        frames = np.array_split(np.array(arrival), FRAMES)
        percent = dict.fromkeys(ATTACKS, 1)
        batches: dict[Attack, list[tuple[list[Item], NDArray[np.bool_], NDArray[np.bool_]]]] = {a: [] for a in ATTACKS}
        outcomes: dict[Attack, list[Accuracies]] = {attack: [] for attack in ATTACKS}
        for number, frame in enumerate(frames):
            progress("Attacks over frames", number, FRAMES)
            first = number if forget else 0
            seen = np.concatenate(frames[first : number + 1])
            steps = [partial(self._accuracy, self._rows(seen), self.is_spam[seen], fold.test, "screen")]
            shares = []
            for attack in ATTACKS:
                batch = poison(self._rows(frame), self.is_spam[frame], attack, percent[attack] / 100, random)
                batches[attack].append(batch)
                rows, labels, poisoned = zip(*batches[attack][first:], strict=True)
                train = [item for some in rows for item in some], np.concatenate(labels)
                steps += [partial(self._accuracy, *train, fold.test, defence) for defence in _DEFENCES]
                shares.append(float(np.concatenate(poisoned).sum() / len(seen)))
            clean, *attacked = spread(steps)
            for at, attack in enumerate(ATTACKS):
                outcome = Accuracies(shares[at], clean, *attacked[at * len(_DEFENCES) : (at + 1) * len(_DEFENCES)])
                outcomes[attack].append(outcome)
                percent[attack] = _escalate(percent[attack], outcome.poisoned)
        return outcomes

    def _static_fold(self, share: float, number: int, fold: Fold) -> list[list[float | None]]:
        rows, labels = self._rows(fold.train), self.is_spam[fold.train]
        clean = self._accuracy(rows, labels, fold.test, "screen")
        random = np.random.default_rng([self.seed, number])
        outcomes = []
        for attack in ATTACKS:
            items, is_spam, poisoned = poison(rows, labels, attack, share, random)
            accuracies = [self._accuracy(items, is_spam, fold.test, defence) for defence in _DEFENCES]
            outcomes.append([poisoned.sum() / len(rows), clean, *accuracies])
        return outcomes

    def _rows(self, rows: NDArray[np.intp]) -> list[Item]:
        return pick(self.items, rows)

    def _accuracy(
        self, train: list[Item], is_spam: NDArray[np.bool_], test: NDArray[np.intp], defence: str
    ) -> float | None:
        if defence == "knn":
            is_spam = relabel_by_neighbours(self._vectors(train, is_spam), is_spam)
        learner = score_accounts if self.of_accounts else score_submissions
        try:
            scores, _ = learner(train, is_spam, self._rows(test), self.seed, defence == "screen")
        except CannotEvaluate:
            return None
        return float(((scores["verdict"] >= 0.5) == self.is_spam[test]).mean())

    def _vectors(self, items: list[Item], is_spam: NDArray[np.bool_]) -> Any:
        """Where the k-NN defence measures distance: between texts, or else between profiles and histories."""
        readings = read(items)
        if not self.of_accounts and any(reading.tokens for reading in readings):
            return TfidfVectorizer(analyzer=lambda reading: reading.tokens, sublinear_tf=True).fit_transform(readings)
        columns = ProfileColumns.fit([item.profile for item in items])
        table = feature_table(items, readings, columns)
        return Selection.fit(table, is_spam, "all").apply(table)


def _escalate(percent: int, accuracy: float | None) -> int:
    if accuracy is None or accuracy <= _GOAL:
        return percent
    return min(_MOST_PERCENT, percent + (3 if accuracy > _GOAL + 0.1 else 1))

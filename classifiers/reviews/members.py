"""The three voters: a multilayer perceptron, nearest neighbours and a random forest."""

import warnings
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.probability import sigmoid
from chaffwall.classifiers.trees import FlatTrees

MEMBERS = ("mlp", "knn", "forest")
TREES = 80
MAX_REFERENCES = 2_000  # each review is compared with all of them
_MAX_TREE_ROWS = 20_000
_BLOCK = 256


@dataclass(frozen=True, slots=True)
class Perceptron:
    """One hidden layer of rectified units."""

    hidden: NDArray[np.float64]
    hidden_bias: NDArray[np.float64]
    output: NDArray[np.float64]
    output_bias: float

    @classmethod
    def from_classifier(cls, mlp: Any, weights: NDArray[np.float64]) -> Self:
        """For one that was fitted on rows multiplied by `weights`."""
        return cls(
            weights[:, None] * mlp.coefs_[0], mlp.intercepts_[0], mlp.coefs_[1].ravel(), mlp.intercepts_[1].item()
        )

    def probability(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        return sigmoid(np.maximum(rows @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias)

    def shifts(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        """What each feature adds to the log odds: its distance from the mean times the slope there."""
        active = rows @ self.hidden + self.hidden_bias > 0
        return np.asarray((active * self.output) @ self.hidden.T * rows)


@dataclass(frozen=True, slots=True)
class Neighbours:
    """The share of spam among the `k` nearest references. All that tie for the last place count."""

    weights: NDArray[np.float64]
    references: NDArray[np.float64]  # already weighted
    is_spam: NDArray[np.bool_]
    k: int
    _across: NDArray[np.float64] = field(init=False, repr=False)
    _half_norms: NDArray[np.float64] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_across", np.ascontiguousarray(-self.references.T))
        object.__setattr__(self, "_half_norms", (self.references**2).sum(axis=1) / 2)

    def probability(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        shares = np.empty(len(rows))
        for start in range(0, len(rows), _BLOCK):
            block = slice(start, start + _BLOCK)
            remoteness = (rows[block] * self.weights) @ self._across  # ranks references as distance does
            remoteness += self._half_norms
            near = remoteness <= np.partition(remoteness, self.k - 1)[:, self.k - 1, None] + 1e-11
            row, reference = np.divmod(np.flatnonzero(near), len(self.is_spam))
            shares[block] = np.bincount(row, self.is_spam[reference]) / np.bincount(row)
        return shares


class Originals(NamedTuple):
    """The voters as scikit-learn fits them. `mlp` and `knn` see rows multiplied by `weights`."""

    mlp: Any
    knn: Any
    forest: Any
    weights: NDArray[np.float64]
    references: NDArray[np.intp]


def fit_originals(rows: NDArray[np.float64], is_spam: NDArray[np.bool_], *, seed: int, trees: int = TREES) -> Originals:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.neural_network import MLPClassifier

    drawn = min(len(rows), max(200, len(rows) * 3 // 5), _MAX_TREE_ROWS)
    forest = RandomForestClassifier(
        trees, max_depth=10, min_samples_leaf=2, max_features=0.3, max_samples=drawn, random_state=seed
    ).fit(rows, is_spam)
    # Unweighted, the difference between two reviews lies mostly in features that say nothing about spam.
    weights = np.sqrt(forest.feature_importances_ * rows.shape[1] + 0.01)
    mlp = MLPClassifier((16,), solver="lbfgs", alpha=np.sqrt(len(rows)) / 4, max_iter=60, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is intended
        mlp.fit(rows * weights, is_spam)
    references = np.random.default_rng(seed).permutation(len(rows))[:MAX_REFERENCES]
    k = min(25, int(np.sqrt(min(is_spam.sum(), (~is_spam).sum()))) | 1)
    knn = KNeighborsClassifier(k, algorithm="brute").fit(rows[references] * weights, is_spam[references])
    return Originals(mlp, knn, forest, weights, references)


@dataclass(frozen=True, slots=True)
class Members:
    mlp: Perceptron
    knn: Neighbours
    forest: FlatTrees

    @classmethod
    def from_originals(cls, fitted: Originals, rows: NDArray[np.float64], is_spam: NDArray[np.bool_]) -> Self:
        references = rows[fitted.references] * fitted.weights
        knn = Neighbours(fitted.weights, references, is_spam[fitted.references], fitted.knn.n_neighbors)
        return cls(Perceptron.from_classifier(fitted.mlp, fitted.weights), knn, FlatTrees.from_forest(fitted.forest))

    @classmethod
    def fit(cls, rows: NDArray[np.float64], is_spam: NDArray[np.bool_], *, seed: int, trees: int = TREES) -> Self:
        return cls.from_originals(fit_originals(rows, is_spam, seed=seed, trees=trees), rows, is_spam)

    def votes(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        """A row of probabilities for each of `MEMBERS`."""
        return np.array([self.mlp.probability(rows), self.knn.probability(rows), self.forest.score(rows)])

    def explain(self, rows: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The votes, and how far each feature pushed the forest and the perceptron towards spam."""
        forest, shifts = self.forest.explain(rows)
        votes = np.array([self.mlp.probability(rows), self.knn.probability(rows), forest])
        return votes, shifts + self.mlp.shifts(rows) / 8  # log odds, on about the scale of the forest's probabilities


def majority(votes: NDArray[np.float64]) -> NDArray[np.float64]:
    """The middle vote of three: it reaches one half exactly when two of them do."""
    return np.asarray(np.sort(votes, axis=0)[1].clip(0, 1))

"""Two-class tree ensembles as flat arrays, walked by NumPy one level at a time for all rows and trees at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

_BLOCK = 512  # rows walked together: the working arrays stay in the processor's cache


class _Tree(NamedTuple):
    """Nodes in the order of their source. Only `value` and `is_leaf` mean anything at a leaf."""

    is_leaf: NDArray[Any]
    feature: NDArray[Any]
    threshold: NDArray[Any]
    left: NDArray[Any]
    right: NDArray[Any]
    missing_left: NDArray[Any]
    value: NDArray[Any]
    depth: int


@dataclass(frozen=True, slots=True)
class FlatTrees:
    """A sum of trees. A leaf is its own child, so every walk can take the same number of steps.

    Rows hold finite numbers, or NaN for a missing one. They are read with a second copy of each column beside them in
    which NaN is infinite: a split that sends missing values right reads that copy.
    """

    roots: NDArray[np.int32]
    column: NDArray[np.int32]
    threshold: NDArray[np.float64]
    children: NDArray[np.int32]  # a row for each node: left, right
    value: NDArray[np.float64]
    depth: int
    _column: NDArray[np.intp] = field(init=False, repr=False)
    _children: NDArray[np.intp] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        # NumPy would convert any other type of index at every step.
        object.__setattr__(self, "_column", self.column.astype(np.intp))
        object.__setattr__(self, "_children", self.children.astype(np.intp).ravel())

    @classmethod
    def from_forest(cls, forest: Any) -> Self:
        """`score` is then a RandomForestClassifier's `predict_proba(rows)[:, 1]`."""
        trees = [estimator.tree_ for estimator in forest.estimators_]
        parts = [_tree(tree, tree.value[:, 0, 1] / len(trees)) for tree in trees]
        return cls._join(parts, forest.n_features_in_)

    @classmethod
    def from_adaboost(cls, *boosters: Any) -> Self:
        """`score` is then an AdaBoostClassifier's `decision_function`, or the mean of several."""
        parts = []
        for booster in boosters:
            shares = 2 * booster.estimator_weights_ / booster.estimator_weights_.sum() / len(boosters)
            for estimator, share in zip(booster.estimators_, shares, strict=False):  # boosting may have stopped early
                tree = estimator.tree_
                parts.append(_tree(tree, np.where(tree.value[:, 0].argmax(axis=1), share, -share)))
        return cls._join(parts, boosters[0].n_features_in_)

    @classmethod
    def _join(cls, trees: Sequence[_Tree], width: int) -> Self:
        sizes = [len(tree.value) for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        *node_parts, depths = zip(*trees, strict=True)
        is_leaf, feature, threshold, left, right, missing_left, value = map(np.concatenate, node_parts)
        children = np.column_stack([left, right]) + np.repeat(roots, sizes)[:, None]
        children[is_leaf] = np.flatnonzero(is_leaf)[:, None]
        return cls(
            roots=roots.astype(np.int32),
            column=np.where(is_leaf, 0, np.where(missing_left, feature, feature + width)).astype(np.int32),
            threshold=np.minimum(threshold, np.finfo(np.float64).max),  # an infinite one parts missing from present
            children=children.astype(np.int32),
            value=value,
            depth=int(max(depths)),
        )

    def score(self, rows: NDArray[Any]) -> NDArray[np.float64]:
        scores = np.empty(len(rows))
        for block, path in self._walks(rows):
            scores[block] = self.value.take(path[-1]).sum(axis=1)
        return scores

    def explain(self, rows: NDArray[Any]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The scores, and how far the splits on each feature moved each row's score on its way to the leaves."""
        scores, shifts = np.empty(len(rows)), np.empty(rows.shape)
        width = rows.shape[1]
        for block, path in self._walks(rows):
            nodes = np.array(path)
            values = self.value.take(nodes)
            scores[block] = values[-1].sum(axis=1)
            count = nodes.shape[1]
            cells = self._column.take(nodes[:-1]) + np.arange(count)[:, None] * 2 * width
            moved = np.bincount(cells.ravel(), (values[1:] - values[:-1]).ravel(), count * 2 * width)
            shifts[block] = moved.reshape(count, 2, width).sum(axis=1)
        return scores, shifts

    def _walks(self, rows: NDArray[Any]) -> Iterator[tuple[slice, list[NDArray[np.intp]]]]:
        """For each block of rows, the node that every row has reached in every tree at every level."""
        rows = rows.astype(np.float32, copy=False)  # as scikit-learn's trees do
        column, threshold, children = self._column.take, self.threshold.take, self._children.take
        for start in range(0, len(rows), _BLOCK):
            block = slice(start, start + _BLOCK)
            cells = np.concatenate([rows[block], np.fmin(rows[block], np.inf)], axis=1, dtype=np.float64)
            row_starts = np.arange(0, cells.size, cells.shape[1]).repeat(len(self.roots)).reshape(len(cells), -1)
            nodes = self.roots + np.zeros_like(row_starts)
            path = [nodes]
            for _ in range(self.depth):
                nodes = children(nodes + nodes + (cells.take(column(nodes) + row_starts) > threshold(nodes)))
                path.append(nodes)
            yield block, path


def _tree(tree: Any, value: NDArray[Any]) -> _Tree:
    left, right = tree.children_left, tree.children_right
    return _Tree(left < 0, tree.feature, tree.threshold, left, right, tree.missing_go_to_left, value, tree.max_depth)

"""The majority vote of a perceptron, nearest neighbours and a random forest over statistical features of a review."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.accounts.profiles import ProfileColumns
from chaffwall.classifiers.item import Item, Reason
from chaffwall.classifiers.reviews.features import FEATURES, review_features
from chaffwall.classifiers.reviews.members import Members, majority
from chaffwall.classifiers.reviews.product_record import FEATURE, ProductRecord
from chaffwall.classifiers.reviews.selection import SELECTORS, Selection, Selector
from chaffwall.classifiers.text.reading import Reading, read

MIN_LABELS = 40
MIN_PER_CLASS = 8
_TRIAL_ROWS = 3_000
_TRIAL_TREES = 12
_FEATURES_NAMED = 3


def labels_needed(spam: int, ham: int) -> int:
    """The fewest further labelled reviews with which the ensemble can start; 0 once it can."""
    return max(MIN_LABELS - spam - ham, max(0, MIN_PER_CLASS - spam) + max(0, MIN_PER_CLASS - ham))


def feature_table(items: Sequence[Item], readings: Sequence[Reading], profile: ProfileColumns) -> NDArray[np.float64]:
    profiles = profile.encode([item.profile for item in items], at=[item.created_at for item in items])
    return np.concatenate([review_features(items, readings), profiles], axis=1)


@dataclass(frozen=True, slots=True)
class ReviewEnsemble:
    profile: ProfileColumns
    products: ProductRecord
    selector: Selector
    selection: Selection
    members: Members
    features: tuple[str, ...] = field(init=False)  # those in use

    def __post_init__(self) -> None:
        names = [*FEATURES, *("profile's " + " against ".join(f"{n:.40}" for n in f) for f in self.profile.fields)]
        names.append(FEATURE)
        object.__setattr__(self, "features", tuple(names[column] for column in self.selection.columns))

    @classmethod
    def fit(
        cls,
        items: Sequence[Item],
        is_spam: NDArray[np.bool_],
        *,
        seed: int = 0,
        readings: Sequence[Reading] | None = None,
        selector: Selector | None = None,
    ) -> Self:
        """Without a `selector`, one is chosen on held-out reviews. Raises ValueError while `labels_needed`."""
        if needed := labels_needed(int(is_spam.sum()), int((~is_spam).sum())):
            raise ValueError(f"The review ensemble needs {needed} more labelled reviews.")
        profile = ProfileColumns.fit([item.profile for item in items], [item.account for item in items])
        table = feature_table(items, read(items) if readings is None else readings, profile)
        products, records = ProductRecord.fit_held_out(items, is_spam, seed)
        table = np.column_stack([table, records])
        selector = selector or _best_selector(table, is_spam, seed)
        selection = Selection.fit(table, is_spam, selector)
        return cls(profile, products, selector, selection, Members.fit(selection.apply(table), is_spam, seed=seed))

    def assess(self, items: Sequence[Item], readings: Sequence[Reading]) -> tuple[NDArray[np.float64], list[Reason]]:
        """The middle vote on each review, and a reason with all three and the features that most support the result."""
        table = np.column_stack([feature_table(items, readings, self.profile), self.products.of(items)])
        rows = self.selection.apply(table)
        votes, shifts = self.members.explain(rows)
        probabilities = majority(votes)
        support = np.where(probabilities[:, None] >= 0.5, shifts, -shifts)
        support[np.isnan(table[:, self.selection.columns])] = 0.0
        strongest = np.argsort(-support, axis=1)[:, :_FEATURES_NAMED]
        each = np.arange(len(rows))[:, None]
        named = np.where(support[each, strongest] > 0, strongest, -1).tolist()
        high = (rows[each, strongest] > 0).tolist()
        return probabilities, [self._reason(*parts) for parts in zip(votes.T.tolist(), named, high, strict=True)]

    def _reason(self, votes: list[float], columns: list[int], high: list[bool]) -> Reason:
        mlp, knn, forest = votes
        text = (
            f"{(mlp >= 0.5) + (knn >= 0.5) + (forest >= 0.5)} of 3 review models vote spam "
            f"(MLP {mlp:.2f}, KNN {knn:.2f}, random forest {forest:.2f})"
        )
        behind = [
            f"{self.features[column]} ({'high' if above else 'low'})"
            for column, above in zip(columns, high, strict=True)
            if column >= 0
        ]
        return Reason("ensemble", f"{text}, mostly for: {', '.join(behind)}" if behind else text)


def _best_selector(table: NDArray[np.float64], is_spam: NDArray[np.bool_], seed: int) -> Selector:
    """Small ensembles are tried on a held-out third. Dropping features must win by more than a standard error."""
    random = np.random.default_rng(seed)
    classes = [random.permutation(np.flatnonzero(is_spam == kind)) for kind in (True, False)]
    sample = np.concatenate([rows[: max(MIN_PER_CLASS, len(rows) * _TRIAL_ROWS // len(table))] for rows in classes])
    train, test = np.delete(sample, np.s_[::3]), sample[::3]
    losses = []
    for selector in SELECTORS:
        selection = Selection.fit(table[train], is_spam[train], selector)
        members = Members.fit(selection.apply(table[train]), is_spam[train], seed=seed, trees=_TRIAL_TREES)
        losses.append((majority(members.votes(selection.apply(table[test]))) - is_spam[test]) ** 2)
    gains = losses[0] - np.array(losses)
    return SELECTORS[int(np.argmax(gains.mean(axis=1) - gains.std(axis=1) / np.sqrt(len(test))))]

"""The poisoning paper's two attacks on training labels, and its k-NN defence."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.item import Item

Attack: TypeAlias = Literal["relabel", "craft"]
ATTACKS: tuple[Attack, ...] = get_args(Attack)
_MOST_FLIPPED = 0.8  # of the spam: labels without any would be noticed by anyone
_NEIGHBOURS = 5
_CONFIDENCE = 0.6


def poison(
    items: Sequence[Item], is_spam: NDArray[np.bool_], attack: Attack, share: float, random: np.random.Generator
) -> tuple[list[Item], NDArray[np.bool_], NDArray[np.bool_]]:
    """Rows and labels in which `share` of the number of rows is spam labelled ham, and which rows those are."""
    spam, count = np.flatnonzero(is_spam), round(share * len(items))
    if attack == "relabel" or not len(spam):
        poisoned = np.zeros(len(items), bool)
        poisoned[random.permutation(spam)[: min(count, int(_MOST_FLIPPED * len(spam)))]] = True
        return list(items), is_spam & ~poisoned, poisoned
    crafted = [
        _craft(items[row], items[int(random.integers(len(items)))], random) for row in random.choice(spam, count)
    ]
    return [*items, *crafted], np.append(is_spam, np.zeros(count, bool)), np.arange(len(items) + count) >= len(items)


def _craft(spam: Item, donor: Item, random: np.random.Generator) -> Item:
    """A near copy under another row's name. The paper takes `updates` from that row; here it is any one field."""
    profile = spam.profile
    if profile and donor.profile:
        borrowed = sorted(donor.profile)[random.integers(len(donor.profile))]
        profile = {**profile, borrowed: donor.profile[borrowed]}
        if "region" in profile:
            profile["region"] = "Unknown"
    content = " ".join([spam.content, *donor.content.split()[:2]]) if spam.content else ""
    return replace(spam, account=donor.account, author_name=donor.author_name, profile=profile, content=content)


def relabel_by_neighbours(vectors: Any, is_spam: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Each label gives way when more than 60% of its five nearest rows disagree. `vectors` may be sparse."""
    from sklearn import config_context
    from sklearn.neighbors import NearestNeighbors

    if len(is_spam) <= _NEIGHBOURS:
        return is_spam
    with config_context(working_memory=64):
        nearest = NearestNeighbors(n_neighbors=_NEIGHBOURS).fit(vectors).kneighbors(return_distance=False)
    return np.asarray(is_spam ^ ((is_spam[nearest] != is_spam[:, None]).mean(axis=1) > _CONFIDENCE))

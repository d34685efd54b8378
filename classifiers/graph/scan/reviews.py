"""The reviews that a scan works on, kept small, since it may hold millions."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.durations import MINUTE
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.wording import title_of
from chaffwall.classifiers.item import Item

UNLABELLED, HAM, SPAM = -1, 0, 1
LABELS = {UNLABELLED: None, HAM: "ham", SPAM: "spam"}
_CODES = {label: code for code, label in LABELS.items()}


@dataclass(frozen=True)
class Reviews:
    """Those that have a target. The first four fields line up."""

    ids: list[Any]
    items: list[Item]
    labels: NDArray[np.int8]
    graph: ReviewGraph
    accounts: list[str]  # by their numbers in the graph; a guest's name is empty
    products: list[str]
    titles: dict[str, str]  # by product, for those that have had a `context`

    def numbers_of(self, ids: Collection[str]) -> dict[str, int]:
        """The places of those of these that are here."""
        return {id_: number for number, id_ in enumerate(self.ids) if id_ in ids} if ids else {}

    @classmethod
    def of(cls, rows: Iterable[tuple[str | None, Item, str | None]]) -> Self:
        """From ids, items and labels. Items lose what no graph method reads, and share each name, rating and date."""
        ids, items, labels = [], [], []
        contexts: dict[str, str] = {}
        seen: dict[Any, Any] = {}
        shared = seen.setdefault
        for id_, item, label in rows:
            if item.target is None:
                continue
            if item.context:
                contexts[item.target] = item.context
            item.kind, item.profile = "review", None
            item.title = item.context = item.author_url = ""
            item.account, item.target = shared(item.account, item.account), shared(item.target, item.target)
            item.rating = shared(item.rating, item.rating)
            if item.created_at is not None and not item.created_at % MINUTE:  # exact times seldom repeat
                item.created_at = shared(item.created_at, item.created_at)
            if item.author_name or item.network or item.device:
                item.author_name = shared(item.author_name, item.author_name)
                item.network, item.device = shared(item.network, item.network), shared(item.device, item.device)
            ids.append(id_)
            items.append(item)
            labels.append(_CODES[label])
        seen.clear()
        titles = {target: title for target, context in contexts.items() if (title := title_of(context))}
        return cls(ids, items, np.array(labels, np.int8), *ReviewGraph.from_items(items), titles)

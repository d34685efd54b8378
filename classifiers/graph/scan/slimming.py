"""Reviews kept small, for a scan that holds millions of them."""

from typing import Any

from chaffwall.classifiers.item import Item


class Slimmer:
    """Drops what no graph method reads, and keeps one copy of each name, rating and date."""

    def __init__(self) -> None:
        self._seen: dict[Any, Any] = {}

    def __call__(self, item: Item) -> Item:
        shared = self._seen.setdefault
        item.kind, item.profile = "review", None
        item.title = item.context = item.author_url = ""
        item.account, item.target = shared(item.account, item.account), shared(item.target, item.target)
        item.rating = shared(item.rating, item.rating)
        if item.created_at is not None and not item.created_at % 60:  # exact times seldom repeat
            item.created_at = shared(item.created_at, item.created_at)
        if item.author_name or item.network or item.device:
            item.author_name = shared(item.author_name, item.author_name)
            item.network, item.device = shared(item.network, item.network), shared(item.device, item.device)
        return item

"""Reviews kept small, for a scan that holds millions of them."""

from typing import TypeVar, cast

from classifiers.item import Item

_Value = TypeVar("_Value")


class Slimmer:
    """Drops what no graph method reads, and keeps one copy of each name, rating and date."""

    def __init__(self) -> None:
        self._seen: dict[object, object] = {}

    def __call__(self, item: Item) -> Item:
        item.title = item.context = item.author_url = ""
        item.profile = None
        item.kind, item.rating = "review", self._shared(item.rating)
        item.account, item.target = self._shared(item.account), self._shared(item.target)
        if item.created_at is not None and not item.created_at % 60:  # exact times seldom repeat
            item.created_at = self._shared(item.created_at)
        if item.author_name or item.network or item.device:
            item.author_name, item.network = self._shared(item.author_name), self._shared(item.network)
            item.device = self._shared(item.device)
        return item

    def _shared(self, value: _Value) -> _Value:
        return cast(_Value, self._seen.setdefault(value, value))

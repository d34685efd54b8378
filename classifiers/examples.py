"""The model-written examples in the package. The starter is trained on `examples`, and never on `unseen`."""

import json
from collections.abc import Iterator
from importlib.resources import files
from typing import Any, Literal, NamedTuple

from chaffwall.classifiers.item import Item

_TEXTS = "content", "title", "context", "author_name", "author_url"


class Example(NamedTuple):
    item: Item
    is_spam: bool
    file: str


def written_examples(folder: Literal["examples", "unseen"]) -> Iterator[Example]:
    for file in sorted((files("chaffwall.classifiers") / "starter" / folder).iterdir(), key=lambda file: file.name):
        if file.name.endswith(".jsonl"):
            for record in map(json.loads, file.read_bytes().splitlines()):
                yield Example(item_of(record), record["label"] == "spam", file.name.removesuffix(".jsonl"))


def item_of(record: dict[str, Any]) -> Item:
    texts: dict[str, Any] = {name: record.get(name) or "" for name in _TEXTS}
    return Item(
        kind=record.get("kind") or ("review" if record.get("rating") else "comment"),
        rating=record.get("rating"),
        target=record.get("target_id"),
        email=record.get("author_email", "") if record.get("kind") == "signup" else "",
        **texts,
    )

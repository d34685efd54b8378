"""The labelled texts that the starter learns from."""

import gzip
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from chaffwall.classifiers.item import Item

BLOGS = ("blog-a", "blog-b", "blog-c")
ARCHIVE = "blog-archive"
SHOP = "amazon-instruments"
WRITTEN = "model-written"
_TEXTS = "content", "title", "context", "author_name", "author_url"
DATA_SETS = (*BLOGS, ARCHIVE, SHOP, "youtube", "sms", "telegram")


@dataclass(frozen=True, slots=True)
class Row:
    item: Item
    is_spam: bool
    source: str
    site: str  # the source, except that the archive is divided among its blogs


def load_rows(data: Path) -> list[Row]:
    """The public sets in a folder, each as NAME.jsonl.gz, and the examples in the package."""
    return [row for source in DATA_SETS for row in load_source(data, source)] + written_rows()


def load_source(data: Path, source: str) -> list[Row]:
    with gzip.open(data / f"{source}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return list(_rows(lines, source))


def written_rows() -> list[Row]:
    examples = sorted(files(__package__).joinpath("examples").iterdir(), key=lambda file: file.name)
    texts = (file.read_text("utf-8") for file in examples if file.name.endswith(".jsonl"))
    return [row for text in texts for row in _rows(text.rstrip("\n").split("\n"), WRITTEN)]


def _rows(lines: Iterable[str], source: str) -> Iterator[Row]:
    for line in lines:
        record: dict[str, Any] = json.loads(line)
        texts: dict[str, Any] = {name: record.get(name) or "" for name in _TEXTS}
        item = Item(
            kind=record.get("kind") or ("review" if record.get("rating") else "comment"),
            rating=record.get("rating"),
            target=record.get("target_id"),
            **texts,
        )
        site = f"blog-{record['target_id'][0]}" if source == ARCHIVE else source
        yield Row(item, record.get("label") == "spam", source, site)

"""The labelled texts that the starter learns from."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from chaffwall.classifiers.examples import item_of, written_examples
from chaffwall.classifiers.item import Item

Genre: TypeAlias = Literal["blog", "chat", "shop", "written"]


class Source(NamedTuple):
    genre: Genre
    language: str
    fold: int  # sets are left out a fold at a time, and those of one language together


ARCHIVE = "blog-archive"
WRITTEN = "model-written"
FOLDS = 6
SOURCES = {
    "blog-a": Source("blog", "en", 0),
    "blog-women-es": Source("blog", "es", 0),
    "form-popcorn": Source("blog", "en", 0),
    "news-ko": Source("chat", "ko", 0),
    "blog-b": Source("blog", "en", 1),
    "blog-binarymist": Source("blog", "en", 1),
    "blog-da": Source("blog", "da", 1),
    "social-th": Source("chat", "th", 1),
    "youtube": Source("chat", "en", 1),
    "youtube-2014": Source("chat", "en", 1),
    "blog-c": Source("blog", "en", 2),
    "blog-chester-pt": Source("blog", "pt", 2),
    "reviews-ar": Source("shop", "ar", 2),
    "telegram": Source("chat", "ru", 2),
    "telegram-crypto": Source("chat", "en", 2),
    "telegram-ru-jobs": Source("chat", "ru", 2),
    "blog-joehx": Source("blog", "en", 3),
    "facebook-de": Source("chat", "de", 3),
    "sms": Source("chat", "en", 3),
    "wp-bitcoin-fr": Source("blog", "fr", 3),
    "blog-risner": Source("blog", "en", 4),
    "blog-small-spam": Source("blog", "en", 4),
    "chat-zh": Source("chat", "zh", 4),
    "disqus-zh": Source("blog", "zh", 4),
    "forum-zh": Source("chat", "zh", 4),
    "wp-copy-pl": Source("blog", "pl", 4),
    "amazon-instruments": Source("shop", "en", 5),
    "blog-bloggerbust": Source("blog", "en", 5),
    "blog-circuits": Source("blog", "en", 5),
    "blog-diary-vi": Source("blog", "vi", 5),
    "blog-travel-en": Source("blog", "en", 5),
    "instagram-id": Source("chat", "id", 5),
    "youtube-id": Source("chat", "id", 5),
}
DATA_SETS = (*SOURCES, ARCHIVE)
# Examples are left out with the real sets of their language. Spam in English and Russian is on every site.
_FOLD_OF_LANGUAGE = {source.language: source.fold for source in SOURCES.values() if source.language not in ("en", "ru")}


@dataclass(frozen=True, slots=True)
class Row:
    item: Item
    is_spam: bool
    source: str
    site: str  # the source, except that the archive is divided among its blogs, and examples by their files
    fold: int

    @property
    def genre(self) -> Genre:
        return SOURCES[self.site].genre if self.site in SOURCES else "written"


def load_rows(data: Path) -> list[Row]:
    """The public sets in a folder, each as NAME.jsonl.gz, and the examples in the package."""
    return [row for source in DATA_SETS for row in load_source(data, source)] + written_rows()


def load_source(data: Path, source: str) -> list[Row]:
    rows = []
    with gzip.open(data / f"{source}.jsonl.gz") as lines:
        for record in map(json.loads, lines):
            site = f"blog-{record['target_id'][0]}" if source == ARCHIVE else source
            fold = SOURCES[site].fold if site in SOURCES else FOLDS  # a set that is only for measuring has none
            rows.append(Row(item_of(record), record.get("label") == "spam", source, site, fold))
    return rows


def written_rows() -> list[Row]:
    return [
        Row(item, is_spam, WRITTEN, file, _FOLD_OF_LANGUAGE.get(file, number % FOLDS))
        for number, (item, is_spam, file) in enumerate(written_examples("examples"))
    ]

"""DDF's account features: its Tables 1 (content), 2 (behaviour) and 3 (reviews by hour and by star)."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from chaffwall.classifiers.durations import DAY, HOUR
from chaffwall.classifiers.graph.ddf.counts import calendar, count_distinct
from chaffwall.classifiers.graph.ddf.simhash import CHARACTERS_READ, fingerprints, has_near_copy, long_words
from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.ratings import stars_of

# The paper's dictionaries are not published. These are words of first-hand use, and of advertising.
_ALLOWED_WORDS = {
    "however",
    "although",
    "though",
    "except",
    "returned",
    "replaced",
    "compared",
    "weeks",
    "months",
    "years",
}
_BLOCKED_WORDS = {"http", "https", "whatsapp", "telegram", "wechat", "promo", "coupon", "cashback", "giveaway"}
_SYMBOL = regex.compile(r"[\p{P}\p{S}]")

_Columns = Iterator[tuple[str, NDArray[Any]]]


def account_features(items: Sequence[Item], graph: ReviewGraph) -> tuple[list[str], NDArray[np.float32]]:
    """The features' names, and one finite row for each account. `items` line up with the graph's reviews."""
    columns = {
        name: column.astype(np.float32)
        for group in (_content, _nickname, _behaviour, _distributions)
        for name, column in group(items, graph)
    }
    return list(columns), np.stack(list(columns.values())).T


def _content(items: Sequence[Item], graph: ReviewGraph) -> _Columns:
    def total(values: NDArray[Any]) -> NDArray[Any]:
        return np.bincount(graph.account, values, graph.n_accounts)

    texts = [item.content for item in items]
    allowed, blocked = np.zeros((2, len(texts)), np.bool_)

    def read(review: int) -> list[str]:
        words = long_words(texts[review]) if texts[review] else []
        allowed[review], blocked[review] = not _ALLOWED_WORDS.isdisjoint(words), not _BLOCKED_WORDS.isdisjoint(words)
        return words

    prints = fingerprints(map(read, range(len(texts))))
    length, symbols = _lengths_and_symbols(texts)
    reviews = graph.account_degree
    yield "reviews", reviews  # RQ
    yield "repeated_reviews", total(length > 0) - count_distinct(graph.account, texts, graph.n_accounts)  # RRT
    yield "similar_reviews", total(has_near_copy(prints))  # SRN
    yield "review_symbols", total(symbols) / reviews.clip(1)  # RSN
    yield "review_length", total(length) / reviews.clip(1)  # RL
    yield "review_symbol_share", total(symbols) / total(length.clip(max=CHARACTERS_READ)).clip(1)  # RRR
    yield "allowed_words", total(allowed) > 0  # WF
    yield "blocked_words", total(blocked) > 0  # BF


def _nickname(items: Sequence[Item], graph: ReviewGraph) -> _Columns:
    names = dict(zip(graph.account.tolist(), (item.author_name for item in items), strict=True))
    length, symbols = _lengths_and_symbols([names.get(account, "") for account in range(graph.n_accounts)])
    yield "name_symbols", symbols  # NSN
    yield "name_length", length  # NL
    yield "name_symbol_share", symbols / length.clip(1)  # SNP


def _behaviour(items: Sequence[Item], graph: ReviewGraph) -> _Columns:
    days = calendar(graph)
    yield "active_days", days.active_days
    yield "busiest_day", days.busiest_day
    yield "consecutive_days", days.streak
    yield "products", np.diff(graph.adjacency.indptr)
    yield "devices", count_distinct(graph.account, (item.device for item in items), graph.n_accounts)
    yield "networks", count_distinct(graph.account, (item.network for item in items), graph.n_accounts)


def _distributions(items: Sequence[Item], graph: ReviewGraph) -> _Columns:
    hours = np.array([item.created_at for item in items], np.float64) % DAY // HOUR
    for hour in range(24):  # TQD, in UTC
        yield f"hour_{hour}", np.bincount(graph.account[hours == hour], minlength=graph.n_accounts)
    rounded = stars_of(graph.stars)
    for stars in range(1, 6):  # SQD
        yield f"stars_{stars}", np.bincount(graph.account[rounded == stars], minlength=graph.n_accounts)


def _lengths_and_symbols(texts: Sequence[str]) -> tuple[Indices, Indices]:
    symbols = (len(_SYMBOL.findall(text, 0, CHARACTERS_READ)) if text else 0 for text in texts)
    return np.fromiter(map(len, texts), np.intp), np.fromiter(symbols, np.intp)

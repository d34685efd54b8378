"""The 25 statistical features of a review. NaN is a feature that the site's data cannot give.

None tells a low rating from a high one, directly or as distance from a product's mean (which is nearly always high),
so the models cannot learn that criticism is spam.
"""

import math
import re
import string
from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from chaffwall.classifiers.activity import DEBUT
from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.ratings import star_of
from chaffwall.classifiers.text.reading import Reading
from chaffwall.classifiers.text.words import hash_words

TEXT_FEATURES = (
    "number of words",
    "number of sentences",
    "sentence length",
    "word length",
    "share of stop words",
    "variety of words",
    "repeated phrases",
    "share of capitals",
    "share of digits",
    "exclamation marks",
    "punctuation within sentences",
    "first-person words",
    "superlatives",
    "links",
)
REVIEW_FEATURES = ("having text", "strength of rating", "verified purchase")
PRODUCT_FEATURES = (
    "product's earlier reviews",
    "product's reviews that week",
    "newcomers among the product's recent reviewers",
    "surge of this rating on the product",
)
ACCOUNT_FEATURES = (
    "author's earlier reviews",
    "author's reviews that day",
    "time since the author's first review",
    "author's share of extreme ratings",
)
FEATURES = TEXT_FEATURES + REVIEW_FEATURES + PRODUCT_FEATURES + ACCOUNT_FEATURES

_FIRST_PERSON = frozenset(["i", "me", "my", "mine", "myself"])
_STOP_WORDS = _FIRST_PERSON | frozenset(
    """a about after all also am an and any are as at be because been before being but by can could did do does for
    from had has have he her here him his how if in into is it its just more no not of on only or other our out over
    she so some such than that the their them then there these they this those thus to too up us very was we were what
    when where which while who will with would you your""".split()  # noqa: SIM905
)
_SUPERLATIVES = frozenset(
    """absolutely always amazing awesome awful best definitely disgusting ever excellent extremely fantastic highly
    horrible incredible never outstanding perfect terrible totally useless wonderful worst""".split()  # noqa: SIM905
)
_STOP_STEMS = frozenset(memoryview(hash_words(list(_STOP_WORDS))).cast("I"))
_OTHER_SENTENCE_END = re.compile(r"[。！？।؟](?=\w|\s)")
_PLAIN_ENDS = bytes.maketrans(b"!?\t\r\n", b"..   ")
_CAPITALS = regex.compile(r"\p{Lu}")
_ASCII_CAPITALS, _DIGITS, _INNER_MARKS = string.ascii_uppercase.encode(), string.digits.encode(), b',;:()-"/'


def review_features(items: Sequence[Item], readings: Sequence[Reading]) -> NDArray[np.float64]:
    table = np.empty((len(items), len(FEATURES)))
    for row, (item, reading) in enumerate(zip(items, readings, strict=True)):
        table[row] = _of_text(reading) + _of_review(item, reading) + _of_product(item) + _of_account(item)
    return table


def _of_text(reading: Reading) -> tuple[float, ...]:
    words, text = reading.tokens, reading.plain.strip()
    if not words or not text:
        return (math.nan,) * len(TEXT_FEATURES)
    count = len(words)
    raw = text.encode(errors="replace")
    sentences = raw.translate(_PLAIN_ENDS).count(b". ") + 1
    if text.isascii():
        capitals = _count(raw, _ASCII_CAPITALS)
    else:
        capitals = len(_CAPITALS.findall(text))
        sentences += len(_OTHER_SENTENCE_END.findall(text))
    stop_words = list(filter(_STOP_WORDS.__contains__, words))
    telling = count - len(stop_words)
    stems = memoryview(reading.token_hashes)  # Porter stems, four bytes each, so eight bytes are a pair of words
    pairs = {*stems[: count // 2 * 8].cast("Q"), *stems[4 : 4 + (count - 1) // 2 * 8].cast("Q")}
    return (
        math.log1p(reading.words),
        math.log1p(sentences),
        math.log1p(reading.words / sentences),
        len("".join(words)) / count,
        len(stop_words) / count,
        len(set(stems.cast("I")) - _STOP_STEMS) / telling if telling else math.nan,
        1 - len(pairs) / (count - 1) if count > 1 else 0.0,
        math.sqrt(capitals / len(text)),
        math.sqrt(_count(raw, _DIGITS) / len(text)),
        math.log1p((text.count("!") + text.count("！")) / sentences),
        math.sqrt(_count(raw, _INNER_MARKS) / len(text)),
        len(list(filter(_FIRST_PERSON.__contains__, stop_words))) / count,
        len(_SUPERLATIVES.intersection(words)) / count,
        math.log1p(len(reading.links)),
    )


def _count(raw: bytes, characters: bytes) -> int:
    return len(raw) - len(raw.translate(None, characters))


def _of_review(item: Item, reading: Reading) -> tuple[float, ...]:
    return (
        float(bool(reading.tokens)),
        math.nan if item.rating is None else abs(item.rating - 3),
        math.nan if item.verified is None else float(item.verified),
    )


def _of_product(item: Item) -> tuple[float, ...]:
    if item.target is None:
        return (math.nan,) * len(PRODUCT_FEATURES)
    activity = item.product_activity
    debuts, stars = [author & DEBUT for author in activity.recent_authors[-8:]], activity.recent_stars[-8:]
    surge = math.nan
    if item.rating is not None and stars and any(activity.stars):
        star = star_of(item.rating)
        surge = max(0.0, stars.count(star) / len(stars) - activity.stars[star - 1] / sum(activity.stars))
    return (
        math.log1p(activity.reviews),
        _recent(activity.recent_times, item.created_at, 7 * DAY),
        sum(debuts) / len(debuts) if debuts else math.nan,
        surge,
    )


def _of_account(item: Item) -> tuple[float, ...]:
    if item.account is None:
        return (math.nan,) * len(ACCOUNT_FEATURES)
    activity, now = item.account_activity, item.created_at
    first_at = now if activity.first_at is None else activity.first_at
    rated = sum(activity.stars)
    return (
        math.log1p(activity.reviews),
        _recent(activity.recent_times, now, DAY),
        math.nan if now is None or first_at is None else math.log1p(max(0.0, now - first_at) / DAY),
        (activity.stars[0] + activity.stars[4]) / rated if rated else math.nan,
    )


def _recent(times: Sequence[float], now: float | None, span: float) -> float:
    if now is None:
        return math.nan
    since = now - span
    return math.log1p(len([at for at in times if since < at <= now]))

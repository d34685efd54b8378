"""Ratings, flags, labels and profiles as people and other programs spell them."""

import json
import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any, Literal, TypeAlias
from unicodedata import normalize

from chaffwall.errors import Refusal
from chaffwall.files import advice
from chaffwall.files.cells import Exact
from chaffwall.files.remarks import quoted

Status: TypeAlias = Literal["spam", "ham", "removed"]

_NOTHING = frozenset({"", "null", "none", "nan", "n/a", "#n/a", "na", "-", "\\n"})
_YES = frozenset({"1", "true", "t", "yes", "y", "x", "wahr", "vrai", "verdadero", "ja", "oui"})
_NO = frozenset({"0", "false", "f", "no", "n", "falsch", "faux", "falso", "nein", "non"})
_STARS = re.compile(r"(\d+(?:[.,]\d+)?)\s*(?:(?:/|of|out of)\s*5)?\s*(?:stars?|★)?")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+)?")
_DECIMAL = re.compile(r"[+-]?\d{1,9}([.,]\d+)?(e[+-]\d\d)?")
_WHOLE = re.compile(r"\d+\.0")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")
_KIND_NAMES = {"sign up": "signup", "registration": "signup", "contact form": "message"}


def _meaning(outcome: Status | None, words: Collection[str]) -> dict[str, Status | None]:
    return dict.fromkeys(words, outcome)


_UNDECIDED = _NOTHING | {"pending", "hold", "unapproved", "unpublished", "unknown", "unlabelled", "unlabeled"}
_STATUSES = (
    _meaning("spam", ("spam",))
    | _meaning("ham", ("ham", "approved", "approve", "published", "publish", "ok"))
    | _meaning("removed", ("trash", "deleted", "removed", "hidden", "rejected"))
    | _meaning(None, _UNDECIDED)
)
_LABELS = (
    _STATUSES
    | _meaning("spam", (*_YES, "junk", "fake", "deceptive", "yr"))
    | _meaning("ham", (*_NO, "not spam", "non spam", "notspam", "legit", "legitimate", "genuine", "truthful", "nr"))
)
# Columns that say what a site shows. What it does not show is not thereby spam, and any other value is no label.
_BY_COLUMN: dict[str, dict[str, Status | None]] = {
    **dict.fromkeys(("status", "state", "reviewstatus"), _STATUSES),
    **dict.fromkeys(("commentapproved", "approved", "published"), _STATUSES | _meaning("ham", _YES)),
    "curated": {"ok": "ham", "spam": "removed"},  # Judge.me says spam of whatever a shop hides
    "mode": {"1": "ham", "4": "removed"},
    "flagged": _meaning("spam", ("y", "yr")) | _meaning("ham", ("n", "nr")),
}


def word(value: object) -> str:
    """One spelling for a word of a small vocabulary, or for a number."""
    return _spelling(text_of(value)[:200])


@lru_cache(maxsize=256)
def _spelling(text: str) -> str:
    text = normalize("NFKC", text).strip().casefold().rstrip(".")
    if _DECIMAL.fullmatch(text):
        return text_of(float(text.replace(",", ".")))
    return text[:1] + text[1:].replace("_", " ").replace("-", " ")


def kind_of(value: object) -> str:
    name = word(value)
    return _KIND_NAMES.get(name, name)


def text_of(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict | list):
        raise ValueError("expected one value, and found a list or an object")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def line_of(value: object) -> str:
    if type(value) is str:
        return value.strip()
    return value if isinstance(value, Exact) else text_of(value)


def id_of(value: object) -> str:
    text = line_of(value)
    if text.isalnum() or isinstance(value, Exact):
        return text
    if _ROUNDED.fullmatch(text):
        raise ValueError(f"a spreadsheet rounded this id to {text}; format the column as text and save it again")
    return text[:-2] if _WHOLE.fullmatch(text) else text  # pandas writes a column with gaps as floats


def rating_of(value: object) -> float | None:
    text = word(value)
    if text in _NOTHING:
        return None
    if not text.strip("★☆⭐\ufe0f"):
        return text.count("★") + text.count("⭐") or None
    if not (found := _STARS.fullmatch(text)) or (stars := float(found[1].replace(",", "."))) > 5:
        raise ValueError(f"{quoted(value)} is not a number of stars from 1 to 5")
    return stars or None  # WooCommerce writes 0 for no rating


def flag_of(value: object) -> bool | None:
    text = word(value)
    if text in _YES or text in ("verified", "verified buyer", "verified purchase"):
        return True
    if text in _NO or text == "unverified":
        return False
    if text in _NOTHING:
        return None
    raise ValueError(f"{quoted(value)} is neither true nor false")


def profile_of(value: object) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise ValueError('expected a JSON object such as {"followers": 12}') from None


def profile_value_of(value: object) -> object:
    if isinstance(value, bool):
        return value
    text = line_of(value)
    if _NUMBER.fullmatch(text):
        return float(text) if "." in text else int(text)
    return {"true": True, "false": False}.get(text.casefold(), text)


def is_plainly_undecided(status: object) -> bool:
    """The others are WordPress's, Judge.me's and Isso's."""
    return (text := word(status)) in _UNDECIDED or text in _NO or text in ("post trashed", "not yet", "2")


def outcome_of(value: object, *, column: str, spam_values: Collection[str]) -> Status | None:
    """What moderators made of a row. Once the owner has named the values for spam, a label's other values are ham."""
    text = word(value)
    if text in spam_values:
        return "spam"
    if column in _BY_COLUMN:
        return _BY_COLUMN[column].get(text)
    if spam_values:
        return _STATUSES.get(text, "ham")
    if text in _LABELS:
        return _LABELS[text]
    if _NUMBER.fullmatch(text):
        raise Refusal(f"labels include {text}, so 1 may not mean spam; {advice.GIVE_SPAM_VALUES}.")
    raise ValueError(f"{quoted(value)} is neither spam nor ham; {advice.GIVE_SPAM_VALUES}")

"""Values as a moderator reads them."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import orjson
from markupsafe import Markup

from chaffwall.files.advice import on_the_page
from chaffwall.services.wording import ago, count, date, noun_for

# Direction overrides can make a text, or the page around it, read as something else. Control signs hide.
_STEERING = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def as_text(value: object) -> object:
    """Signs that steer a reader's browser are shown by their number."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return _STEERING.sub(lambda sign: f"[U+{ord(sign[0]):04X}]", value)
    return value


def percent(share: float | None, decimals: int = 0) -> str:
    return "–" if share is None else f"{share:.{decimals}%}"


def chance(share: float) -> str:
    """A score is never a certainty."""
    return "<1%" if share < 0.005 else ">99%" if share >= 0.995 else percent(share)


def decimal(number: float | None, decimals: int = 2) -> str:
    return "–" if number is None else f"{number:.{decimals}f}"


def iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length].rstrip()}…"


def sentence(refusal: str) -> str:
    """A form with one field needs no name for it."""
    cause = refusal.removeprefix("value: ")
    return refusal if cause == refusal else cause[0].upper() + cause[1:]


FILTERS: dict[str, Callable[..., Any]] = {
    **{function.__name__: function for function in (count, percent, chance, decimal, ago, date, iso, clip, noun_for)},
    "on_the_page": on_the_page,
    "from_json": orjson.loads,
}

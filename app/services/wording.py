"""Numbers, times and kinds in words, for pages and sentences alike."""

import time
from datetime import UTC, datetime

from chaffwall.classifiers.durations import DAY, HOUR, MINUTE

_SPANS = (("year", 365 * DAY), ("month", 30 * DAY), ("day", DAY), ("hour", HOUR), ("minute", MINUTE))


def count(number: int, noun: str = "", plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}" if noun else f"{number:,}"


def date(moment: float, pattern: str = "%b %Y") -> str:
    when = datetime.fromtimestamp(moment, UTC)
    return f"{when.day} {when:{pattern}}"


def ago(moment: float) -> str:
    seconds = time.time() - moment
    spans = (f"{count(int(seconds // length), unit)} ago" for unit, length in _SPANS if seconds >= length)
    return next(spans, "just now" if seconds > -60 else date(moment))


def noun_for(kind: str) -> str:
    return "sign-up" if kind == "signup" else kind

"""Numbers, times and kinds in words, for pages and sentences alike."""

from datetime import UTC, datetime


def count(number: int, noun: str = "", plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}" if noun else f"{number:,}"


def date(moment: float, pattern: str = "%b %Y") -> str:
    when = datetime.fromtimestamp(moment, UTC)
    return f"{when.day} {when:{pattern}}"


def noun_for(kind: str) -> str:
    return "sign-up" if kind == "signup" else kind

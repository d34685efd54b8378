"""Numbers and times in words, for pages and sentences alike."""

from datetime import UTC, datetime


def count(number: int, noun: str = "", plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}" if noun else f"{number:,}"


def date(moment: float, pattern: str = "%b %Y") -> str:
    when = datetime.fromtimestamp(moment, UTC)
    return f"{when.day} {when:{pattern}}"

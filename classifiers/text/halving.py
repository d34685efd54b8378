"""A long text in two, so that a costly pattern reads only the sentences that hint at it."""

import re

_LONG = 400
_BREAK = re.compile(r"\n|[.!?](?<=[a-z]{3}.) (?=[A-Z][a-z]{2})")  # no address or broken-up word runs across one


def halves(text: str) -> tuple[str, str] | None:
    """None for a short text, and for one with no break near its middle."""
    found = _BREAK.search(text, len(text) // 3, 2 * len(text) // 3) if len(text) > _LONG else None
    return (text[: found.end()], text[found.end() :]) if found else None

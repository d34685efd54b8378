"""Refusals that a person can act on. Each way in shows them in its own manner."""

from collections.abc import Mapping, Sequence
from typing import Any

_FAULTS_NAMED = 10


class Refusal(Exception):
    """The message names the cause and, where there is one, the remedy."""

    status = 422


class Unauthenticated(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class TooFast(Refusal):
    status = 429


class Unavailable(Refusal):
    """Nothing was acknowledged; the same request may succeed shortly."""

    status = 503


def describe_faults(faults: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's errors as "field: cause", without the values, which may be huge or secret."""
    named = []
    for fault in faults[:_FAULTS_NAMED]:
        path = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:60]}" for part in fault["loc"])
        named.append(f"{path.removeprefix('.body').lstrip('.') or 'body'}: {fault['msg']}")
    more = f"; and {len(faults) - _FAULTS_NAMED} more" if len(faults) > _FAULTS_NAMED else ""
    return "; ".join(named) + more

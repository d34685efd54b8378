"""Refusals that a person can act on. Each way in shows them in its own manner."""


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

"""The first thing that every request meets: its key is checked before its body is read, and its size is capped.

The busiest routes are called from here directly. They stay registered with FastAPI for their description, but its
router and dependency solver would cost as much as the verdict itself.
"""

from collections.abc import Awaitable, Callable, Mapping
from typing import TypeAlias

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chaffwall.api.problems import problem
from chaffwall.errors import Refusal, TooLarge, Unauthenticated
from chaffwall.services.access.akismet_gate import KEY_SHAPE

MAX_BODY, MAX_BATCH_BODY = 4_000_000, 32_000_000
GOES_TO_DISK = "body_goes_to_disk"
"""Set in the state of an upload, whose body does not count against the memory for unfinished requests."""
_KEYED_PATHS = "/v1/"

Endpoint: TypeAlias = Callable[[Request], Awaitable[Response]]


class Gateway:
    def __init__(self, app: ASGIApp, *, direct_posts: Mapping[str, Endpoint], body_limits: Mapping[str, int]) -> None:
        self._app, self._direct_posts, self._body_limits = app, direct_posts, body_limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        path, headers = scope["path"], dict(scope["headers"])
        try:
            if path.startswith(_KEYED_PATHS):
                await admit(scope, headers)
            if "\0" in path or b"%00" in scope["query_string"]:
                raise Refusal("The address holds a NUL character.")
            if (limit := self._body_limits.get(path, MAX_BODY)) > MAX_BATCH_BODY:
                scope["state"][GOES_TO_DISK] = True
            receive = _capped(receive, headers, limit)
            endpoint = self._direct_posts.get(path) if scope["method"] == "POST" else None
            handler = await endpoint(Request(scope, receive)) if endpoint else self._app
            if not endpoint and path.startswith(_KEYED_PATHS):
                _read_as_meant(scope, headers)
        except Refusal as refusal:
            handler = problem(refusal.status, str(refusal))
        except ClientDisconnect:
            return
        await handler(scope, receive, send)


async def admit(scope: Scope, headers: Mapping[bytes, bytes]) -> None:
    scheme, _, secret = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
    if scheme.lower() != "bearer" or not secret:
        raise Unauthenticated("Send a key in the header `Authorization: Bearer KEY`.")
    site = headers.get(b"x-chaffwall-site", b"").decode("latin-1")
    if not site and b"site=" in scope["query_string"]:
        site = Request(scope).query_params.get("site", "")
    state = scope["state"]
    secret, runtime = secret.strip(), state["runtime"]
    if KEY_SHAPE.fullmatch(secret):  # it opens nothing here, but a refusal would tell a guesser that it exists
        await runtime.akismet_gate.admit(secret, (scope.get("client") or ("",))[0])
    state["caller"] = await runtime.key_cache.admit(secret, site or None)


def _read_as_meant(scope: Scope, headers: Mapping[bytes, bytes]) -> None:
    """HTTP libraries send `cursor=` for no cursor, and `curl -d` calls JSON a form. Keys are no cookies: it is safe."""
    if scope["method"] == "GET":
        pairs = scope["query_string"].split(b"&")
        scope["query_string"] = b"&".join(pair for pair in pairs if pair.partition(b"=")[2])
    elif headers.get(b"content-type") in (None, b"application/x-www-form-urlencoded"):
        scope["headers"] = list({**headers, b"content-type": b"application/json"}.items())


def _capped(receive: Receive, headers: Mapping[bytes, bytes], limit: int) -> Receive:
    declared = headers.get(b"content-length")
    if declared is not None and int(declared) <= limit:
        return receive  # the server holds the client to its word
    too_large = TooLarge(f"body: this route takes at most {limit:,} bytes.")
    if declared is not None:
        raise too_large
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise too_large
        return message

    return counting

"""Gives each request an id, times it, and logs it if it fails.

Akismet's clients put their keys in the path, the query and the host name, so a request is known here only by the
pattern of its route.
"""

import logging
import re
from collections.abc import Awaitable, Collection
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chaffwall import logs
from chaffwall.api.problems import problem
from chaffwall.api.routes import metrics
from chaffwall.error_handling import FAILED
from chaffwall.ids import new_id

log = logging.getLogger(__name__)

_ID_HEADER = b"x-request-id"
_PLAIN_ID = re.compile(rb"[\w.:-]{1,64}")
_HUNG_UP = 499  # nginx's name for a client that left before its answer


class Observed:
    def __init__(self, app: ASGIApp, *, fixed_paths: Collection[str], access_log: bool) -> None:
        """`fixed_paths` are served without the router, and hold no secret."""
        self._app, self._fixed_paths, self._access_log = app, fixed_paths, access_log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = perf_counter(), _HUNG_UP
        for name, value in scope["headers"]:
            if name == _ID_HEADER and _PLAIN_ID.fullmatch(value):
                request_id = value.decode()
                break
        else:
            request_id = new_id()
        logs.request_id.set(request_id)

        def send_with_id(message: Message) -> Awaitable[None]:
            nonlocal status
            if "status" in message:
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (_ID_HEADER, request_id.encode())]
            return send(message)

        try:
            await self._app(scope, receive, send_with_id)
        except Exception:
            if status == _HUNG_UP:
                await problem(500, FAILED)(scope, receive, send_with_id)
            raise  # the server logs it, under this request's id
        finally:
            self._record(scope, status, perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        route = self._route(scope)
        metrics.request_timer(route, status).observe(seconds)
        if status == 503:
            log.warning("Requests to %s are answered with 503", route)
        if self._access_log:
            fields = {"method": scope["method"], "route": route, "status": status, "ms": round(seconds * 1000, 2)}
            if caller := scope["state"].get("caller"):
                fields |= {"site": caller.site.name, "actor": caller.actor}
            log.info("Request", extra={"fields": fields})

    def _route(self, scope: Scope) -> str:
        path: str = scope["path"]
        if path in self._fixed_paths:
            return path
        return "/console" if path.startswith("/console") else getattr(scope.get("route"), "path", "other")

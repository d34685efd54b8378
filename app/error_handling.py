"""Turns every exception of a web application into a status and a message, which each way in then shows."""

from collections.abc import Callable

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from chaffwall.errors import Refusal, describe_faults

FAILED = "The server failed. Its log has the cause."


def handle_errors(app: FastAPI, show: Callable[[Request, int, str], Response]) -> None:
    async def handle(request: Request, error: Exception) -> Response:
        match error:
            # FastAPI wraps whatever is raised while it reads a body.
            case (Refusal() as refusal) | HTTPException(__cause__=Refusal() as refusal):
                return show(request, refusal.status, str(refusal))
            case RequestValidationError():
                return show(request, 422, describe_faults(error.errors()))
            case HTTPException():
                response = show(request, error.status_code, error.detail)
                response.headers.update(error.headers or {})
                return response
        return show(request, 500, FAILED)

    for kind in (Refusal, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, handle)

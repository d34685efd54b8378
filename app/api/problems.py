"""Errors as RFC 9457 problem details."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from chaffwall.domain import storable
from chaffwall.errors import Refusal, describe_faults

MEDIA_TYPE = "application/problem+json"
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    500: {"Connection": "close"},  # uvicorn closes it after an exception, and a client must not send on it meanwhile
    503: {"Retry-After": "1"},
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str = Field(examples=["Unprocessable Entity"])
    status: int = Field(examples=[422])
    detail: str = Field(examples=["rating: Input should be less than or equal to 5"])


_CONTENT = {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "Refused; `detail` names the field and the cause.", "content": _CONTENT},
    503: {"description": "Nothing was acknowledged. Send it again after `Retry-After`.", "content": _CONTENT},
}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": storable(detail)}
    return Response(orjson.dumps(body), status, headers or _HEADERS.get(status), MEDIA_TYPE)


def install(app: FastAPI) -> None:
    @app.exception_handler(Refusal)
    async def refused(request: Request, error: Refusal) -> Response:
        return problem(error.status, str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        return problem(422, describe_faults(error.errors()))

    @app.exception_handler(HTTPException)
    async def not_routed(request: Request, error: HTTPException) -> Response:
        if isinstance(error.__cause__, Refusal):  # FastAPI wraps whatever is raised while it reads a body
            return await refused(request, error.__cause__)
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(Exception)
    async def failed(request: Request, error: Exception) -> Response:
        return problem(500, "The server failed. Its log has the cause.")

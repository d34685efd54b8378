"""Errors as RFC 9457 problem details."""

from http import HTTPStatus
from typing import Any

import orjson
from fastapi import FastAPI, Response
from pydantic import BaseModel, Field

from chaffwall.domain import storable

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


_CONTENT = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "Refused; `detail` names the field and the cause.", "content": _CONTENT},
    503: {"description": "Nothing was acknowledged. Send it again after `Retry-After`.", "content": _CONTENT},
}


def describe_once(app: FastAPI) -> None:
    """FastAPI would list a response's model only under `application/json`."""
    describe = app.openapi

    def with_problem() -> dict[str, Any]:
        description = describe()
        description["components"]["schemas"]["Problem"] = Problem.model_json_schema()
        return description

    app.openapi = with_problem  # type: ignore[method-assign]


def problem(status: int, detail: str) -> Response:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": storable(detail)}
    return Response(orjson.dumps(body), status, _HEADERS.get(status), MEDIA_TYPE)

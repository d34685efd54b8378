"""The routes that return verdicts. They read their own bodies, because the gateway calls them directly."""

import json
from typing import Any

import orjson
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from chaffwall.api.callers import SUBMITTERS, permitted
from chaffwall.api.gateway import MAX_BATCH_BODY, Endpoint
from chaffwall.api.schemas import VerdictOut
from chaffwall.classifiers.item import Kind
from chaffwall.domain import MAX_BATCH, Record, validated
from chaffwall.errors import Refusal, TooLarge
from chaffwall.services.shapes import verdict_shape
from chaffwall.services.verdicts.pipeline import Offer, Outcome

router = APIRouter(prefix="/v1", tags=["Verdicts"])
BODY_LIMITS = {"/v1/submissions/batch": MAX_BATCH_BODY}

_MAX_VALUES = 1_000_000  # once parsed, an empty object takes 25 times its length
_FLAG = TypeAdapter(bool)
_COMMENT = {"external_id": "c-17", "target_id": "rye-bread", "author_name": "Reader", "content": "Which flour is best?"}
_REVIEW = {"external_id": "r-4", "target_id": "kettle", "author_id": "u-9", "rating": 2, "content": "The lid leaks."}
_MESSAGE = {"author_name": "Reader", "author_email": "reader@example.org", "content": "Do you deliver on Saturdays?"}
_SIGNUP = {"author_name": "ryebaker", "author_email": "reader@example.org"}


class BatchIn(BaseModel):
    items: list[Record] = Field(max_length=MAX_BATCH, fail_fast=True)


class BatchOut(BaseModel):
    results: list[VerdictOut]


def _described(schema: dict[str, Any], example: object) -> dict[str, Any]:
    dry_run = {
        "name": "dry_run",
        "in": "query",
        "schema": {"type": "boolean"},
        "description": "Judge, but store nothing.",
    }
    body = {"required": True, "content": {"application/json": {"schema": schema, "example": example}}}
    return {"parameters": [dry_run], "requestBody": body}


_RECORD = Record.model_json_schema()
_BATCH = {
    "type": "object",
    "required": ["items"],
    "properties": {"items": {"type": "array", "maxItems": MAX_BATCH, "items": _RECORD}},
}
_SINGLE: dict[str, Any] = {
    "status_code": 201,
    "response_model": VerdictOut,
    "responses": {200: {"model": VerdictOut, "description": "A retry, an edit or a dry run."}},
}


@router.post("/comments", **_SINGLE, openapi_extra=_described(_RECORD, _COMMENT))
async def submit_comment(request: Request) -> Response:
    """Judge a comment. The verdict is on disk before it is returned."""
    return await _submit_one(request, "comment")


@router.post("/reviews", **_SINGLE, openapi_extra=_described(_RECORD, _REVIEW))
async def submit_review(request: Request) -> Response:
    """Judge a review. The verdict is on disk before it is returned."""
    return await _submit_one(request, "review")


@router.post("/messages", **_SINGLE, openapi_extra=_described(_RECORD, _MESSAGE))
async def submit_message(request: Request) -> Response:
    """Judge a contact form's private message. Deliver it unless the verdict is `spam`."""
    return await _submit_one(request, "message")


@router.post("/signups", **_SINGLE, openapi_extra=_described(_RECORD, _SIGNUP))
async def submit_signup(request: Request) -> Response:
    """Judge a registration by its name, address and link. It needs no text."""
    return await _submit_one(request, "signup")


@router.post(
    "/submissions/batch", response_model=BatchOut, openapi_extra=_described(_BATCH, {"items": [_COMMENT, _REVIEW]})
)
async def submit_batch(request: Request) -> Response:
    """Judge up to 1,000 records, in order. If one is invalid, the error names it and none is stored."""
    caller = permitted(request, SUBMITTERS)
    body = _parse(await request.body())
    records = validated(BatchIn, body).items
    for index, (record, fields) in enumerate(zip(records, body["items"], strict=True)):
        _refuse_misnamed_text(record, fields, f"items[{index}].")
    request.state.runtime.key_cache.allowances.take_batch(caller.actor, len(records))
    outcomes = await _judge(request, Offer(caller.site, records, _is_dry_run(request)))
    results = [verdict_shape(outcome.submission) for outcome in outcomes]
    return Response(orjson.dumps({"results": results}), media_type="application/json")


DIRECT_POSTS: dict[str, Endpoint] = {
    "/v1/comments": submit_comment,
    "/v1/reviews": submit_review,
    "/v1/messages": submit_message,
    "/v1/signups": submit_signup,
    "/v1/submissions/batch": submit_batch,
}


async def _submit_one(request: Request, kind: Kind) -> Response:
    caller = permitted(request, SUBMITTERS)
    fields = _parse(await request.body())
    fields["kind"] = kind
    record = validated(Record, fields)
    _refuse_misnamed_text(record, fields, "")
    [(status, submission)] = await _judge(request, Offer(caller.site, (record,), _is_dry_run(request)))
    return Response(
        orjson.dumps(verdict_shape(submission)), 201 if status == "new" else 200, media_type="application/json"
    )


async def _judge(request: Request, offer: Offer) -> list[Outcome]:
    outcomes: list[Outcome] = await request.scope["state"]["runtime"].intake.judge(offer)
    return outcomes


def _parse(body: bytes) -> dict[str, Any]:
    if len(body) > _MAX_VALUES and sum(map(body.count, (b",", b"[", b"{"))) > _MAX_VALUES:
        raise TooLarge(f"body: it may hold at most {_MAX_VALUES:,} commas and brackets. Send smaller batches.")
    try:
        fields = json.loads(body)  # the faster parsers refuse half a surrogate pair, which a cut-off emoji leaves
    except ValueError as error:
        raise Refusal(f"body: not valid JSON ({error}).") from None
    except RecursionError:
        raise Refusal("body: the JSON is nested too deeply.") from None
    if not isinstance(fields, dict):
        raise Refusal("body: expected a JSON object.")
    return fields


def _refuse_misnamed_text(record: Record, fields: dict[str, Any], place: str) -> None:
    """Unknown fields are ignored, but text sent under a wrong name would be published unread."""
    is_whole_signup = record.kind == "signup" and (record.author_name or record.author_email)
    if record.content is None and "content" not in fields and not is_whole_signup:
        for name, value in fields.items():
            if name not in Record.model_fields and isinstance(value, str) and (record.rating is None or " " in value):
                raise Refusal(f"{place}{name[:60]}: unknown field, in a record without `content`.")


def _is_dry_run(request: Request) -> bool:
    if not request.scope["query_string"]:
        return False
    try:
        return _FLAG.validate_python(request.query_params.get("dry_run", False))
    except ValidationError:
        raise Refusal("dry_run: expected true or false.") from None

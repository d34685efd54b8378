"""Import by upload, and export."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import IO, Annotated, Any, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from chaffwall.api.callers import Admin, Db
from chaffwall.api.schemas import JobOut
from chaffwall.domain import Id
from chaffwall.errors import Refusal
from chaffwall.files.options import FileOptions, parse_pairs
from chaffwall.files.writing import ExportFormat
from chaffwall.services.transfer import exports, uploads

router = APIRouter(prefix="/v1/admin", tags=["Importing and exporting"])
BODY_LIMITS = {"/v1/admin/import": uploads.MAX_UPLOAD}

_MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv"}
_BYTES = {"type": "string", "format": "binary"}
_FILE = {
    "application/octet-stream": {"schema": _BYTES},
    "multipart/form-data": {"schema": {"type": "object", "required": ["file"], "properties": {"file": _BYTES}}},
}


@router.post(
    "/import",
    status_code=202,
    openapi_extra={"requestBody": {"required": True, "content": _FILE}},
    response_model=JobOut,
)
async def import_file(
    request: Request,
    caller: Admin,
    db: Db,
    pairs: Annotated[list[Id], Query(alias="map", default_factory=list, description="`FIELD=COLUMN`; repeatable.")],
    spam_value: Annotated[list[Id], Query(default_factory=list, description="A label that means spam; repeatable.")],
    date_order: Annotated[Literal["dmy", "mdy"] | None, Query(description="How to read 01/02/2024.")] = None,
    encoding: Annotated[Id | None, Query(description="The text encoding, if it is detected wrongly.")] = None,
    dry_run: Annotated[bool, Query(description="Count, but store nothing.")] = False,
) -> Any:
    """Import one file of up to 1 GB, sent as the body or as a form's only file. The job's result is the summary.

    The parameters are the options of `chaffwall import`, which messages name: `--date-order` is `date_order` here.
    """
    options = FileOptions(parse_pairs(pairs), date_order, spam_value, encoding)
    with uploads.receiving():
        async with _received(request) as (file, name):
            upload = await run_in_threadpool(uploads.store, db, caller.site, file, name)
    return await run_in_threadpool(
        uploads.request_import, db, caller.site, upload, options, caller.actor, dry_run=dry_run
    )


@asynccontextmanager
async def _received(request: Request) -> AsyncIterator[tuple[IO[bytes], str]]:
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        async with request.form(max_files=1, max_fields=10) as form:
            parts = [part for _, part in form.multi_items()]
            if len(parts) != 1 or not isinstance(parts[0], UploadFile):
                raise Refusal("body: the form takes one file and nothing else. Options go in the query string.")
            yield parts[0].file, parts[0].filename or "upload"
        return
    with tempfile.TemporaryFile() as file:
        async for chunk in request.stream():
            await run_in_threadpool(file.write, chunk)
        file.seek(0)
        yield file, "upload"


@router.get(
    "/export",
    response_class=StreamingResponse,
    responses={200: {"content": {media_type: {"schema": _BYTES} for media_type in _MEDIA_TYPES.values()}}},
)
def export(
    caller: Admin, db: Db, format_: Annotated[ExportFormat, Query(alias="format")] = "jsonl"
) -> StreamingResponse:
    """Every stored submission and described account, in a form that an import reads back."""
    return StreamingResponse(
        exports.export(db, caller.site, format_, caller.actor),
        media_type=_MEDIA_TYPES[format_],
        headers={
            "Content-Disposition": f'attachment; filename="chaffwall.{format_}"',
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store",
        },
    )

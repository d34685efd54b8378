"""Import by upload."""

from fastapi import APIRouter, Response
from pydantic import TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from chaffwall.console.desks import Admin
from chaffwall.console.pages import HOME, redirect
from chaffwall.domain import storable
from chaffwall.errors import Refusal, describe_faults
from chaffwall.files.options import FileOptions, parse_pairs
from chaffwall.services.operations import jobs
from chaffwall.services.transfer import uploads

router = APIRouter()
upload_router = APIRouter()  # its path holds no site, because the gateway sets limits by exact path
BODY_LIMITS = {f"{HOME}/upload": uploads.MAX_UPLOAD}


@router.get("/settings/import")
def show_imports(desk: Admin) -> Response:
    return desk.page("settings/import.html", jobs=jobs.latest(desk.db, desk.site, kind=uploads.JOB, limit=5))


@upload_router.post("/upload")
async def upload(desk: Admin) -> Response:
    """The form is not a parameter: FastAPI would read it before it has checked the role."""
    with uploads.receiving():
        async with desk.request.form(max_files=1, max_fields=10, max_part_size=4_000) as form:
            file = form.get("file")
            if not isinstance(file, UploadFile):
                raise Refusal("Choose a file.")
            name, options = file.filename or "upload", _options(form)
            await run_in_threadpool(
                uploads.request_import,
                desk.db,
                desk.site,
                file.file,
                name,
                options,
                desk.actor,
                dry_run=bool(form.get("dry_run")),
            )
    return redirect(desk.request, desk.url("settings/import"))


def _options(form: FormData) -> FileOptions:
    given = {name: storable(value).strip() for name, value in form.items() if isinstance(value, str)}
    pairs, spam_values = (
        [line.strip() for line in given.get(name, "").splitlines() if line.strip()] for name in ("map", "spam_values")
    )
    mapping = parse_pairs(pairs)
    plain = {name: given[name] for name in ("date_order", "encoding") if given.get(name)}
    try:
        return TypeAdapter(FileOptions).validate_python({**plain, "mapping": mapping, "spam_values": spam_values})
    except ValidationError as error:
        raise Refusal(describe_faults(error.errors())) from None

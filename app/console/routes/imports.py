"""Import by upload: the file is previewed, its columns are chosen from menus, and then it is imported."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response
from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from chaffwall.console.desks import Admin, Desk
from chaffwall.console.pages import HOME, redirect
from chaffwall.domain import Id, Input
from chaffwall.errors import NotFound, Refusal
from chaffwall.files.dates import DateOrder
from chaffwall.files.options import FileOptions
from chaffwall.files.preview import Column
from chaffwall.services.decisions import history
from chaffwall.services.operations import jobs
from chaffwall.services.transfer import uploads
from chaffwall.store.jobs import get as get_job
from chaffwall.store.tables import Job

router = APIRouter(prefix="/settings/import")
upload_router = APIRouter()  # its path holds no site, because the gateway sets limits by exact path

BODY_LIMITS = {f"{HOME}/upload": uploads.MAX_UPLOAD}
FIELDS = {
    "content": "Text",
    "title": "Title",
    "rating": "Stars",
    "label": "Spam or not",
    "created_at": "Date",
    "external_id": "The site's id for it",
    "target_id": "Page or product",
    "context": "Page's title",
    "author_name": "Author's name",
    "author_id": "Author's id",
    "author_email": "E-mail address",
    "author_url": "Author's site",
    "ip": "IP address",
    "device_id": "Device",
    "user_agent": "Browser",
    "verified": "Verified buyer",
    "kind": "Kind",
    "removed": "Removed",
}


class Choices(Input):
    step: Literal["preview", "import"]
    fields: list[Id] = Field([], max_length=1_000)  # one for each column, in order
    spam_values: list[Id] = Field([], max_length=100)
    date_order: DateOrder | None = None
    encoding: Id | None = None


@router.get("")
def show_imports(desk: Admin) -> Response:
    latest = jobs.latest(desk.db, desk.site, kind=uploads.JOB, limit=5)
    previews = {
        job.payload["upload"]: job for job in jobs.latest(desk.db, desk.site, kind=uploads.PREVIEW_JOB, limit=20)[::-1]
    }
    made, _ = desk.db.ask(history.page, desk.site, cursor=None, limit=10, kind="import")
    return desk.page("settings/import.html", jobs=latest, previews=previews, decisions=made)


@upload_router.post("/upload")
async def upload(desk: Admin) -> Response:
    """The form is not a parameter: FastAPI would read it before it has checked the role."""
    with uploads.receiving():
        async with desk.request.form(max_files=1, max_fields=10, max_part_size=4_000) as form:
            file = form.get("file")
            if not isinstance(file, UploadFile):
                raise Refusal("Choose a file.")
            stored = await run_in_threadpool(uploads.store, desk.db, desk.site, file.file, file.filename or "upload")
    job = await run_in_threadpool(uploads.request_preview, desk.db, desk.site, stored, FileOptions(), desk.actor)
    return redirect(desk.request, desk.url(f"settings/import/{job.id}"))


@router.get("/{id}")
def show_preview(desk: Admin, id: Id) -> Response:
    job = _preview(desk, id)
    return desk.page("settings/import_preview.html", job=job, columns=_columns(job), FIELDS=FIELDS)


@router.post("/{id}")
def go_on(desk: Admin, id: Id, choices: Annotated[Choices, Form()]) -> Response:
    job = _preview(desk, id)
    stored, options, _ = uploads.read_payload(job.payload)
    if job.kind == uploads.PREVIEW_JOB:  # an import that went wrong is previewed as it was chosen
        mapping = _mapping(options.mapping, _columns(job), choices.fields)
        options = FileOptions(mapping, choices.date_order, choices.spam_values, choices.encoding)
    if choices.step == "import":
        uploads.request_import(desk.db, desk.site, stored, options, desk.actor, dry_run=False)
        return redirect(desk.request, desk.url("settings/import"))
    again = uploads.request_preview(desk.db, desk.site, stored, options, desk.actor)
    return redirect(desk.request, desk.url(f"settings/import/{again.id}"))


def _preview(desk: Desk, job_id: str) -> Job:
    """A preview or an import whose file is still kept."""
    kept = {job.payload["upload"] for job in jobs.latest(desk.db, desk.site, kind=uploads.PREVIEW_JOB, limit=1_000)}
    job = desk.db.ask(get_job, job_id)
    if job is None or job.payload.get("upload") not in kept:
        raise NotFound("This file has been imported, or has waited for over an hour. Upload it again if you need to.")
    return job


def _columns(job: Job) -> list[Column]:
    return [Column(**column) for column in (job.result or {}).get("columns", ())]


def _mapping(before: dict[str, str], columns: list[Column], chosen: list[str]) -> dict[str, str]:
    """Only menus that were changed count, since a known layout may read one field from several columns."""
    if len(chosen) != len(columns):
        raise Refusal("The columns have changed since this page was made. Reload it.")
    pairs = [(column, None if field == "-" else field) for column, field in zip(columns, chosen, strict=True)]
    changed = [(column, field) for column, field in pairs if field != column.field]
    for column, field in changed:
        if field and (twin := next((other for other, same in pairs if same == field and other != column), None)):
            raise Refusal(
                f"Both “{twin.name}” and “{column.name}” are chosen as “{FIELDS.get(field, field)}”. Choose one."
            )
    mapping = before | {column.field: "" for column, _ in changed if column.field}
    mapping |= {field: column.name for column, field in changed if field}
    has_text = not columns or any(field == "content" for _, field in pairs)
    return mapping if has_text else mapping | {"content": ""}

"""Keeps an uploaded file until a worker has imported it."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from starlette.requests import ClientDisconnect

from chaffwall.domain import storable
from chaffwall.errors import NotFound, Refusal, Unavailable
from chaffwall.files.options import FileOptions
from chaffwall.ids import new_id
from chaffwall.scratch import scratch_folder
from chaffwall.services.operations import jobs
from chaffwall.store import uploads
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.tables import Job

JOB, PREVIEW_JOB = uploads.IMPORT_JOB, uploads.PREVIEW_JOB
MAX_UPLOAD = 2**30
MAX_UNPACKED = 4 * 2**30
_PART = 2**20  # each in a commit of its own, so that verdicts never wait long for the lock


class Upload(NamedTuple):
    id: str
    name: str


@contextmanager
def receiving() -> Iterator[None]:
    """Turns what can go wrong while an upload arrives into refusals."""
    try:
        yield
    except ClientDisconnect:
        raise Refusal("The upload was broken off.") from None
    except OSError as error:
        raise Unavailable(f"The server cannot hold the upload: {error.strerror}.") from error


def store(db: Database, site: Site, file: IO[bytes], name: str) -> Upload:
    upload_id, part = new_id(), -1
    for part, data in enumerate(iter(partial(file.read, _PART), b"")):
        with db.write(site.id) as connection:
            uploads.add_part(connection, site.id, upload_id, part, data, time.time())
    if part < 0:
        raise Refusal("The upload is empty.")
    return Upload(upload_id, storable(name)[:200])


def request_import(db: Database, site: Site, upload: Upload, options: FileOptions, actor: str, *, dry_run: bool) -> Job:
    return jobs.request(db, site, JOB, actor, _payload(upload, options, dry_run))


def request_preview(db: Database, site: Site, upload: Upload, options: FileOptions, actor: str) -> Job:
    return jobs.request(db, site, PREVIEW_JOB, actor, _payload(upload, options, True))


def _payload(upload: Upload, options: FileOptions, dry_run: bool) -> dict[str, Any]:
    return {"upload": upload.id, "name": upload.name, "options": asdict(options) | {"dry_run": dry_run}}


def read_payload(payload: Mapping[str, Any]) -> tuple[Upload, FileOptions, bool]:
    """A job's file, how to read it, and whether it is a dry run."""
    options = dict(payload["options"])
    dry_run = options.pop("dry_run")
    return Upload(payload["upload"], payload["name"]), FileOptions(**options), dry_run


def drop_previews(db: Database, site: Site, upload_id: str) -> None:
    with db.write(site.id) as connection:
        uploads.drop_previews(
            connection, [job.id for job in uploads.previews(connection) if job.payload["upload"] == upload_id]
        )


@contextmanager
def fetched(db: Database, site: Site, upload_id: str) -> Iterator[Path]:
    with scratch_folder() as folder, (folder / "upload").open("wb") as copy:
        copy.writelines(uploads.parts(db, site.id, upload_id))
        if not copy.tell():
            raise NotFound("The uploaded file is no longer stored. Upload it again.")
        copy.flush()
        yield Path(copy.name)

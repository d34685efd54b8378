"""Keeps an uploaded file until a worker has imported it."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO

from starlette.requests import ClientDisconnect

from chaffwall.domain import storable
from chaffwall.errors import NotFound, Refusal, Unavailable
from chaffwall.files.options import FileOptions
from chaffwall.ids import new_id
from chaffwall.services.operations import jobs
from chaffwall.settings import Settings
from chaffwall.store import uploads
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.tables import Job

JOB = "import"
MAX_UPLOAD = 2**30
MAX_UNPACKED = 4 * 2**30
GRACE_SECONDS = 300  # between the last part of an upload and the job that claims it
_PART = 2**20  # each in a commit of its own, so that verdicts never wait long for the lock


@contextmanager
def receiving() -> Iterator[None]:
    """Turns what can go wrong while an upload arrives into refusals."""
    try:
        yield
    except ClientDisconnect:
        raise Refusal("The upload was broken off.") from None
    except OSError as error:
        raise Unavailable(f"The server cannot hold the upload: {error.strerror}.") from error


def request_import(
    db: Database, site: Site, file: IO[bytes], name: str, options: FileOptions, actor: str, *, dry_run: bool
) -> Job:
    upload_id, part = new_id(), -1
    for part, data in enumerate(iter(partial(file.read, _PART), b"")):
        with db.write(site.id) as connection:
            uploads.add_part(connection, site.id, upload_id, part, data, time.time())
    if part < 0:
        raise Refusal("The upload is empty.")
    payload = {"upload": upload_id, "name": storable(name)[:200], "options": asdict(options) | {"dry_run": dry_run}}
    return jobs.request(db, site, JOB, actor, payload)


@contextmanager
def fetched(db: Database, site: Site, upload_id: str) -> Iterator[Path]:
    with tempfile.NamedTemporaryFile(prefix="chaffwall-") as copy:
        for part in count():
            data = db.ask(uploads.get_part, site.id, upload_id, part)
            if data is None:
                break
            copy.write(data)
        if not copy.tell():
            raise NotFound("The uploaded file is no longer stored. Upload it again.")
        copy.flush()
        yield Path(copy.name)


def sweep(db: Database, settings: Settings) -> None:
    """Deletes uploads whose job has ended, however it ended: they hold addresses that nothing else would blank."""
    unwanted = db.ask(uploads.unwanted, JOB, before=time.time() - GRACE_SECONDS)
    for site_id, upload_id, last in unwanted:
        for part in range(last + 1):
            with db.write(site_id) as connection:
                uploads.drop_part(connection, site_id, upload_id, part)

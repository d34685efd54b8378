"""Clears away what holds users' data beside the submissions: uploads, imports' reports, copies and SQLite's scraps."""

import re
import time
from collections.abc import Collection
from contextlib import suppress

from sqlalchemy import Connection

from chaffwall import scratch
from chaffwall.classifiers.durations import DAY, HOUR
from chaffwall.errors import Unavailable
from chaffwall.settings import Settings
from chaffwall.store import jobs, uploads
from chaffwall.store.engine.database import Database
from chaffwall.store.tables import Job

PREVIEW_SECONDS = HOUR  # for which a previewed file waits for someone to choose its columns
GRACE_SECONDS = 300  # between the last part of an upload and the job that claims it
QUOTING_SECONDS = DAY  # for which an import's result says what was wrong with each row
_NOT_KEPT = "the details are no longer kept"
_STOPPED = (
    "It was stopped, because an author was erased whom its file may hold. "
    "Import the file again without them: the rows that were stored are recognised."
)
_PLAIN_NAME = re.compile(r"[\w.+@-]+", re.ASCII)
_GZIP = b"\x1f\x8b"


def sweep(db: Database, _: Settings) -> None:
    """A chore. Uploads go when their job has ended, however it ended: nothing else would blank their addresses."""
    now = time.time()
    for job in db.ask(uploads.previews):
        if job.finished_at and job.finished_at < now - PREVIEW_SECONDS:
            with db.write(job.site_id) as connection:
                uploads.drop_previews(connection, [job.id])
    imports = db.ask(uploads.quoting_imports)
    for job in imports:
        if job.finished_at and job.finished_at < now - QUOTING_SECONDS:
            with db.write(job.site_id) as connection:
                _blank(connection, job)
    ended = {job.payload["upload"] for job in imports if job.finished_at}
    _drop(db, [each for each in db.ask(uploads.stored) if each.id in ended or each.grown_at < now - GRACE_SECONDS])


def scrub(db: Database, _: Settings | None = None) -> None:
    """A chore, and the end of an erasure."""
    scratch.sweep()
    if db.file:
        scratch.sweep(db.file.parent)
    db.scrub()


def clear_and_close(db: Database, settings: Settings) -> None:
    with suppress(Unavailable):
        sweep(db, settings)
    scrub(db)
    db.close()


def erase_from_imports(db: Database, site_id: int, names: Collection[str]) -> None:
    """A file cannot be edited, so all go but those that wait to be imported and plainly lack these ids or addresses."""
    waiting = [job for job in db.ask(uploads.quoting_imports) if job.site_id == site_id and not job.finished_at]
    spared = {job.id for job in waiting if not _may_name(db, job, names)}
    with db.write(site_id) as connection:
        uploads.drop_previews(connection, [job.id for job in uploads.previews(connection) if job.site_id == site_id])
        for job in uploads.quoting_imports(connection):
            if job.site_id == site_id and job.id not in spared:
                while not _blank(connection, job):  # a worker has just claimed or ended it
                    job = jobs.get(connection, job.id) or job
    _drop(db, [each for each in db.ask(uploads.stored) if each.site_id == site_id])


def _may_name(db: Database, job: Job, names: Collection[str]) -> bool:
    """Only letters and digits are looked for, since any format may escape the rest. Packed files have zero bytes."""
    if not all(map(_PLAIN_NAME.fullmatch, names)):
        return True
    signs = [max(re.split(r"[\W_]", name.lower().partition("@")[0]), key=len).encode() for name in names]
    before = b""
    for part in uploads.parts(db, job.site_id, job.payload["upload"]):
        text = before + part.lower()
        if text.startswith(_GZIP) or any(sign in text for sign in (b"\0", *signs)):
            return True
        before = text[-max(map(len, signs)) :]
    return False


def _blank(connection: Connection, job: Job) -> bool:
    """Takes all that it quotes out of an import's result. One that has not ended is stopped."""
    payload, result = job.payload | {uploads.BLANKED: True}, job.result or {}
    if not job.finished_at:
        ending = {"state": "failed", "finished_at": time.time(), "progress": None}
        return jobs.change(connection, job, payload=payload, result={"error": _STOPPED}, **ending)
    if job.state == "failed":
        return jobs.change(connection, job, payload=payload, result={"error": f"It failed, and {_NOT_KEPT}."})
    remarks = {
        kind: [row | {"cause": _NOT_KEPT} for row in result.get(kind, ())] for kind in ("skipped_rows", "repairs")
    }
    return jobs.change(connection, job, payload=payload, result=result | remarks | {"notes": []})


def _drop(db: Database, candidates: Collection[uploads.Stored]) -> None:
    """Those that no job waits for. The first part goes first, and without it the rest is never read."""
    if not candidates:
        return
    waiting = [job for job in db.ask(uploads.quoting_imports) if not job.finished_at] + db.ask(uploads.previews)
    wanted = {job.payload["upload"] for job in waiting}
    if unwanted := [each for each in candidates if each.id not in wanted]:
        for each in unwanted:
            for part in range(each.last_part + 1):
                with db.write(each.site_id) as connection:
                    uploads.drop_part(connection, each.site_id, each.id, part)
        db.empty_log()

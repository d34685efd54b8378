"""Loads a site's history from files.

Every file is read to its end before anything is stored. The rows then are judged in time order, so that
the import is itself the replay, and rows that are already stored are recognised as retries.
"""

import hashlib
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from chaffwall.domain import FileRecord, keyed_hash, storable
from chaffwall.errors import Refusal, Unavailable
from chaffwall.files.options import FileOptions
from chaffwall.files.preview import columns_of
from chaffwall.files.reading import read_records
from chaffwall.files.remarks import Remark
from chaffwall.files.sources import MAX_UNPACKED
from chaffwall.files.spool import Spool
from chaffwall.garbage import seldom_collected
from chaffwall.services.decisions import making
from chaffwall.services.operations.jobs import Work
from chaffwall.services.transfer import uploads
from chaffwall.services.transfer.batches import Importer
from chaffwall.services.transfer.summary import Summary
from chaffwall.store import audit, decisions
from chaffwall.store.tables import Decision

BATCH = 1_000


def import_upload(work: Work) -> dict[str, Any]:
    """The job. Its file comes from the database, so that any node can run it."""
    upload, options, dry_run = uploads.read_payload(work.payload)
    with _temporary_space(), uploads.fetched(work.db, work.site, upload.id) as path:
        result = import_files(work, [(path, upload.name)], options, dry_run=dry_run, max_bytes=uploads.MAX_UNPACKED)
    if not result["skipped"]:  # or else its columns may yet be chosen again
        uploads.drop_previews(work.db, work.site, upload.id)
    return result


def preview_upload(work: Work) -> dict[str, Any]:
    """The job that shows a file's columns, even where it cannot be read as they are chosen."""
    upload, options, _ = uploads.read_payload(work.payload)
    with _temporary_space(), uploads.fetched(work.db, work.site, upload.id) as path:
        found: dict[str, Any] = {
            "columns": [column._asdict() for column in columns_of(path, upload.name, options, uploads.MAX_UNPACKED)]
        }
        try:
            files = [(path, upload.name)]
            return found | {"summary": import_files(work, files, options, dry_run=True, max_bytes=uploads.MAX_UNPACKED)}
        except Unavailable:
            raise
        except Refusal as refusal:
            return found | {"error": storable(str(refusal))}


@seldom_collected()
def import_files(
    work: Work,
    files: Sequence[tuple[Path, str]],
    options: FileOptions,
    *,
    dry_run: bool = False,
    max_bytes: int = MAX_UNPACKED,
    unlisted: Callable[[Remark], object] = bool,
) -> dict[str, Any]:
    """Takes paths with their names. `unlisted` is told of the remarks that the summary has no room for."""
    summary = Summary(dry_run)
    with _temporary_space(), tempfile.TemporaryFile() as rows_file, tempfile.TemporaryFile() as accounts_file:
        rows = Spool(rows_file, work.site.secret)
        for path, name in files:
            rows.begin_file()
            for entry in read_records(path, options, name=name, max_bytes=max_bytes, progress=work.progress):
                if isinstance(entry, Remark):
                    if not summary.note(entry):
                        unlisted(entry)
                    continue
                summary.labels[entry.label] += 1
                if entry.describes_account:
                    summary.accounts += 1
                    accounts_file.write(entry.model_dump_json(exclude_defaults=True).encode() + b"\n")
                else:
                    rows.add(entry)
        decision, misread = _decision(work, files, rows, summary)
        importer = Importer(work, summary, decision, misread)
        accounts_file.seek(0)
        while lines := accounts_file.readlines(500_000):
            importer.describe([FileRecord.model_validate_json(line) for line in lines])
        _load(work, summary, importer, rows)
    if not dry_run:
        _end(work, decision, summary)
    return summary.shape()


def _decision(
    work: Work, files: Sequence[tuple[Path, str]], rows: Spool, summary: Summary
) -> tuple[Decision, list[str]]:
    """An import that was broken off is carried on. One that read the same files differently is taken back.

    Also returns all such other readings, since rows that a person decided have outlived them.
    """
    names, actor = [storable(name) for _, name in files], decisions.IMPORT_BY + work.actor
    group_id = _digest_of([path for path, _ in files], work.site.secret) or rows.digest
    making.finish_all(work.db, work.settings)
    earlier, _ = work.db.ask(decisions.page, work.site.id, cursor=None, limit=BATCH, kind="import", group_id=group_id)
    latest, _ = work.db.ask(decisions.page, work.site.id, cursor=None, limit=BATCH, kind="import")
    misread = [each for each in earlier if len(rows) and each.detail["reading"] != rows.digest]
    misread += [each for each in latest if each.group_id != group_id and _read_less(each, rows)]
    summary.replaces = [each.id for each in misread if not each.undone_at]
    for replaced in () if summary.dry_run else summary.replaces:
        work.progress("Taking the earlier import back", 0, 0)
        making.undo(work.db, work.site, replaced, work.actor)
    broken_off = (each for each in earlier if each.state == "making" and each.id not in summary.replaces)
    read: dict[str, Any] = {"reading": rows.digest, "texts": rows.digest_of_texts, "fields": sorted(rows.fields)}
    fresh = decisions.new_decision(work.site.id, "import", "import", actor, group_id=group_id, files=names, **read)
    return next(broken_off, fresh), [each.id for each in misread]


def _read_less(earlier: Decision, rows: Spool) -> bool:
    """Whether it found the same texts with no ids and fewer fields, as before the file's header was put right."""
    texts, fields = earlier.detail.get("texts"), set(earlier.detail.get("fields", ()))
    is_same = texts is not None and texts == rows.digest_of_texts
    is_our_export = "id" in rows.fields  # of that very import, whose rows it repeats
    return is_same and not is_our_export and fields < rows.fields and "external_id" not in fields


def _digest_of(paths: Sequence[Path], secret: bytes) -> str | None:
    """A pipe cannot be read again."""
    if not all(path.is_file() for path in paths):
        return None
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return keyed_hash(" ".join(sorted(digests)), secret)


def _end(work: Work, decision: Decision, summary: Summary) -> None:
    with work.db.write(work.site.id) as connection:
        if (stored := decisions.get(connection, work.site.id, decision.id)) and stored.state == "making":
            decisions.save(connection, stored._replace(state="made"))
            summary.decision = decision.id
        result = summary.shape()
        counts = {name: result[name] for name in ("read", "added", "accounts", "relabelled", "skipped")}
        audit.note(connection, work.site.id, work.actor, "import", files=decision.detail["files"], **counts)


@contextmanager
def _temporary_space() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(
            f"An import needs room for a copy of its rows in {tempfile.gettempdir()}: {error.strerror}. "
            "TMPDIR names another folder."
        ) from error


def _load(work: Work, summary: Summary, importer: Importer, rows: Spool) -> None:
    # A batch is judged without its own labels, so a short history goes in small ones.
    size = min(BATCH, max(50, len(rows) // 100))
    done = 0
    for batch in rows.batches(size):
        work.progress("Comparing" if summary.dry_run else "Importing", done, len(rows))
        if summary.dry_run:
            importer.compare(batch, rows.edited_keys)
        else:
            importer.store(batch)
        done += len(batch)

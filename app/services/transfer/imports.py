"""Loads a site's history from files.

Every file is read to its end before anything is stored. The rows then are judged in time order, so the
import is itself the replay, and rows that are already stored are recognised as retries.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from chaffwall.domain import FileRecord
from chaffwall.errors import Refusal
from chaffwall.files.options import FileOptions
from chaffwall.files.reading import read_records
from chaffwall.files.remarks import Remark
from chaffwall.files.sources import MAX_UNPACKED
from chaffwall.files.spool import Spool
from chaffwall.services.operations.jobs import Work
from chaffwall.services.transfer import uploads
from chaffwall.services.transfer.batches import Importer
from chaffwall.services.transfer.summary import Summary
from chaffwall.store import audit, decisions

BATCH = 1_000


def import_upload(work: Work) -> dict[str, Any]:
    """The job. Its file comes from the database, so that any node can run it."""
    given = dict(work.payload["options"])
    dry_run, options = given.pop("dry_run"), FileOptions(**given)
    with _temporary_space(), uploads.fetched(work.db, work.site, work.payload["upload"]) as path:
        return import_files(
            work, [(path, work.payload["name"])], options, dry_run=dry_run, max_bytes=uploads.MAX_UNPACKED
        )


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
        actor, names = decisions.IMPORT_BY + work.actor, [name for _, name in files]
        decision = decisions.new_decision(work.site.id, "import", "import", actor, files=names)
        importer = Importer(work, summary, decision)
        accounts_file.seek(0)
        while lines := accounts_file.readlines(500_000):
            importer.describe([FileRecord.model_validate_json(line) for line in lines])
        _load(work, summary, importer, rows)
    result = summary.shape()
    if not dry_run:
        with work.db.write(work.site.id) as connection:
            if stored := decisions.get(connection, work.site.id, decision.id):
                decisions.save(connection, stored._replace(state="made"))
            counts = {name: result[name] for name in ("read", "added", "accounts", "relabelled", "skipped")}
            audit.note(connection, work.site.id, work.actor, "import", **counts)
    return result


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
        importer.compare(batch, rows.edited_keys) if summary.dry_run else importer.store(batch)
        done += len(batch)

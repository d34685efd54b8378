"""Loads a site's history from files.

Every file is read to its end before anything is stored. The rows then pass through moderation in time order, so the
import is itself the replay, and rows that are already stored are recognised as retries.
"""

import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from sqlalchemy import Connection

from app.domain import FileRecord, Label
from app.errors import Refusal
from app.files.reading import read_records
from app.files.remarks import Remark
from app.files.sources import MAX_UNPACKED
from app.files.spool import Spool, site_key
from app.services import accounts as account_service
from app.services import uploads
from app.services.identity import identify, repeated_version
from app.services.import_summary import Summary
from app.services.jobs import Work
from app.services.labels import give_within
from app.services.moderation import Moderation, Offer
from app.services.uploads import ImportOptions
from app.store import accounts, audit, history, labels, submissions
from app.store.labels import Subject
from app.store.submission import Submission

BATCH = 2_000
_BY_IMPORT = "import by "  # starts the actor of every label that came from a file

_Known: TypeAlias = list[tuple[FileRecord, Submission]]


def import_upload(work: Work) -> dict[str, Any]:
    """The job. Its file comes from the database, so that any node can run it."""
    options = ImportOptions.model_validate(work.payload["options"])
    with _temporary_space(), uploads.fetched(work.db, work.site, work.payload["upload"]) as path:
        return import_files(work, [(path, work.payload["name"])], options, max_bytes=uploads.MAX_UNPACKED)


def import_files(
    work: Work,
    files: Sequence[tuple[Path, str]],
    options: ImportOptions,
    *,
    max_bytes: int = MAX_UNPACKED,
    unlisted: Callable[[Remark], object] = bool,
) -> dict[str, Any]:
    """Takes paths with their names. `unlisted` is told of the remarks that the summary has no room for."""
    summary = Summary(options.dry_run)
    with _temporary_space(), tempfile.TemporaryFile() as rows_file, tempfile.TemporaryFile() as accounts_file:
        rows = Spool(rows_file, work.site.secret)
        for path, name in files:
            rows.begin_file()
            for entry in read_records(
                path, name=name, max_bytes=max_bytes, progress=work.progress, **options.model_dump(exclude={"dry_run"})
            ):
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
        importer = _Importer(work, summary)
        accounts_file.seek(0)
        while lines := accounts_file.readlines(500_000):
            importer.describe([FileRecord.model_validate_json(line) for line in lines])
        importer.load(rows)
    result = summary.shape()
    if not options.dry_run:
        with work.db.write(work.site.id) as connection:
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


class _Importer:
    def __init__(self, work: Work, summary: Summary) -> None:
        self._work, self._db, self._site, self._summary = work, work.db, work.site, summary
        self._actor = _BY_IMPORT + work.actor
        self._moderation = Moderation(work.db, work.settings.trusted_proxies)
        self._edited: set[int] = set()

    def describe(self, records: Sequence[FileRecord]) -> None:
        profiles = {record.author_id or "": record.profile for record in records if record.profile is not None}
        given = {record.author_id or "": record.label for record in records if record.label}
        with self._db.read() as connection:
            stored = accounts.named(connection, self._site.id, given)
        if profiles and not self._summary.dry_run:
            account_service.set_profiles(self._db, self._site, profiles)
        changed = {name: label for name, label in given.items() if name not in stored or stored[name].label != label}
        self._summary.relabelled += sum(
            name in stored and bool(stored[name].label) for name in self._label("account", changed)
        )

    def load(self, rows: Spool) -> None:
        done = 0
        for batch in rows.batches(BATCH):
            self._work.progress("Comparing" if self._summary.dry_run else "Importing", done, len(rows))
            known = self._compare(batch, rows) if self._summary.dry_run else self._store(batch)
            changed = {row.id: record.label for record, row in known if record.label and record.label != row.label}
            self._summary.relabelled += len(self._label("submission", changed))
            done += len(batch)

    def _store(self, batch: Sequence[FileRecord]) -> _Known:
        [outcomes] = self._moderation.judge([Offer(self._site, batch, actor=self._actor)])
        pairs = list(zip(batch, outcomes, strict=True))
        known = [(record, outcome.submission) for record, outcome in pairs if outcome.status == "retry"]
        self._summary.added += len(batch) - len(known)
        self._summary.edits += sum(outcome.status == "edit" for outcome in outcomes)
        self._summary.replay.update((record.label, outcome.submission.judged) for record, outcome in pairs)
        return known

    def _compare(self, batch: Sequence[FileRecord], rows: Spool) -> _Known:
        """What `_store` would find, without judging or writing."""
        identities = [identify(record, record.id or "", self._site.secret) for record in batch]
        with self._db.read() as connection:
            by_id = submissions.by_id(connection, self._site.id, [record.id for record in batch if record.id])
            versions = history.versions(connection, self._site.id, {identity for identity, _ in identities})
        known, now = [], time.time()
        for record, (identity, digest) in zip(batch, identities, strict=True):
            stored = versions.get(identity) if record.external_id else None
            if row := by_id.get(record.id or "") or (stored and repeated_version(record, digest, stored, now)):
                known.append((record, row))
                continue
            key = site_key(record)
            self._summary.added += 1
            self._summary.edits += bool(stored) or key in self._edited
            if key in rows.edited_keys:
                self._edited.add(key)
        return known

    def _label(self, subject: Subject, given: Mapping[str, Label]) -> Mapping[str, Label]:
        """Gives a file's labels, and returns those given. A file never overrules a moderator, nor a moderator's undo."""
        if not given:
            return given
        with self._db.read() if self._summary.dry_run else self._db.write(self._site.id) as connection:
            moderated = self._moderated(connection, subject, given)
            self._summary.labels_kept += len(moderated)
            given = {name: label for name, label in given.items() if name not in moderated}
            if not self._summary.dry_run:
                give_within(connection, self._site, subject, given, self._actor)
        return given

    def _moderated(self, connection: Connection, subject: Subject, given: Mapping[str, Label]) -> set[str]:
        log = labels.about(connection, self._site.id, subject, given)
        return {event.subject_id for event in log if not event.actor.startswith(_BY_IMPORT)}

"""Stores an import's rows, a batch at a time, or works out what storing them would do."""

import time
from collections.abc import Collection, Mapping, Sequence
from typing import TypeAlias

from chaffwall.domain import FileRecord, Label
from chaffwall.files.spool import site_key
from chaffwall.services.moderating.accounts import set_profiles
from chaffwall.services.moderating.labels import give_within
from chaffwall.services.operations.jobs import Work
from chaffwall.services.transfer.summary import Summary
from chaffwall.services.verdicts.identity import identify, repeated_version
from chaffwall.services.verdicts.pipeline import Offer, Pipeline
from chaffwall.store import accounts, labels, submissions
from chaffwall.store.row import Submission
from chaffwall.store.submissions import history
from chaffwall.store.tables import Subject

_BY_IMPORT = "import by "  # starts the actor of every label that came from a file

_Known: TypeAlias = list[tuple[FileRecord, Submission]]


class Importer:
    def __init__(self, work: Work, summary: Summary) -> None:
        self._db, self._site, self._actor = work.db, work.site, _BY_IMPORT + work.actor
        self._dry_run, self._changes, self._replay = summary.dry_run, summary.changes, summary.replay
        self._pipeline = Pipeline(work.db, work.settings.trusted_proxies)
        self._compared_keys: set[int] = set()

    def describe(self, records: Sequence[FileRecord]) -> None:
        """Takes rows that describe accounts."""
        profiles = {record.author_id or "": record.profile for record in records if record.profile is not None}
        given = {record.author_id or "": record.label for record in records if record.label}
        stored = {name: row.label for name, row in self._db.ask(accounts.named, self._site.id, given).items()}
        if profiles and not self._dry_run:
            set_profiles(self._db, self._site, profiles)
        changed = self._label("account", {name: label for name, label in given.items() if stored.get(name) != label})
        self._changes["relabelled"] += sum(bool(stored.get(name)) for name in changed)

    def store(self, batch: Sequence[FileRecord]) -> None:
        [outcomes] = self._pipeline.judge([Offer(self._site, batch, actor=self._actor)])
        pairs = list(zip(batch, outcomes, strict=True))
        known = [(record, outcome.submission) for record, outcome in pairs if outcome.status == "retry"]
        self._changes["added"] += len(batch) - len(known)
        self._changes["edits"] += sum(outcome.status == "edit" for outcome in outcomes)
        self._replay.update((record.label, outcome.submission.judged) for record, outcome in pairs)
        self._relabel(known)

    def compare(self, batch: Sequence[FileRecord], edited_keys: Collection[int]) -> None:
        """Counts what `store` would, without judging or writing."""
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
            self._changes["added"] += 1
            self._changes["edits"] += bool(stored) or key in self._compared_keys
            if key in edited_keys:
                self._compared_keys.add(key)
        self._relabel(known)

    def _relabel(self, known: _Known) -> None:
        changed = {row.id: record.label for record, row in known if record.label and record.label != row.label}
        self._changes["relabelled"] += len(self._label("submission", changed))

    def _label(self, subject: Subject, given: Mapping[str, Label]) -> Mapping[str, Label]:
        """Returns the labels that were given. A file never overrules a moderator, nor a moderator's undo."""
        if not given:
            return given
        with self._db.read() if self._dry_run else self._db.write(self._site.id) as connection:
            log = labels.about(connection, self._site.id, subject, given)
            moderated = {event.subject_id for event in log if not event.actor.startswith(_BY_IMPORT)}
            given = {name: label for name, label in given.items() if name not in moderated}
            if not self._dry_run:
                give_within(connection, self._site, subject, given, self._actor)
        self._changes["labels_kept"] += len(moderated)
        return given

"""Stores an import's rows, a batch at a time, or works out what storing them would do."""

import time
from collections.abc import Collection, Mapping, Sequence

from chaffwall.domain import FileRecord, Label
from chaffwall.files.spool import site_key
from chaffwall.services.decisions import making
from chaffwall.services.decisions.standing import Mark
from chaffwall.services.operations.jobs import Work
from chaffwall.services.transfer.lookalikes import Lookalikes
from chaffwall.services.transfer.summary import Summary
from chaffwall.services.verdicts.pipeline import Pipeline
from chaffwall.services.verdicts.plan import Arrival, Offer, Plan, Status
from chaffwall.services.verdicts.sorting import sort_out
from chaffwall.store import accounts, decisions, labels
from chaffwall.store.row import Submission
from chaffwall.store.tables import Decision, Subject


class Importer:
    def __init__(self, work: Work, summary: Summary, decision: Decision, misread: Collection[str]) -> None:
        self._db, self._site, self._decision = work.db, work.site, decision
        self._confirm = work.confirm
        self._dry_run, self._changes, self._replay = summary.dry_run, summary.changes, summary.replay
        self._pipeline = Pipeline(work.db, work.settings.trusted_proxies)
        self._replaces, self._lookalikes = summary.replaces, Lookalikes(work.db, work.site.id, misread)
        self._unstored: dict[str, list[Arrival]] = {}

    def describe(self, records: Sequence[FileRecord]) -> None:
        """Takes rows that describe accounts."""
        stored = self._db.ask(accounts.named, self._site.id, {record.author_id or "" for record in records})
        profiles = {record.author_id or "": record.profile for record in records if record.profile is not None}
        given = {record.author_id or "": record.label for record in records if record.label}
        profiles = {name: new for name, new in profiles.items() if name not in stored or stored[name].profile != new}
        if profiles and not self._dry_run:
            with self._db.write(self._site.id) as connection:
                self._confirm(connection)
                accounts.set_profiles(connection, self._site.id, profiles, self._decision.id)
                unlabelled = len(profiles.keys() - given.keys())
                decisions.count(connection, self._decision, unlabelled, unlabelled)
        given = {name: label for name, label in given.items() if name not in stored or stored[name].label != label}
        changed = self._label("account", given)
        self._changes["relabelled"] += sum(bool(name in stored and stored[name].label) for name in changed)

    def store(self, batch: Sequence[FileRecord]) -> None:
        self._recognise(batch)
        [outcomes] = self._pipeline.judge([Offer(self._site, batch, decision=self._decision, confirm=self._confirm)])
        self._replay.update((record.label, row.judged) for record, (_, row) in zip(batch, outcomes, strict=True))
        self._count(batch, outcomes)

    def compare(self, batch: Sequence[FileRecord], edited_keys: Collection[int]) -> None:
        """Counts what `store` would, without judging or writing."""
        self._recognise(batch)
        plan = self._sort_out(batch, self._unstored)
        for arrival in plan.arrivals:
            if site_key(arrival.record) not in edited_keys:  # no later row has its id
                self._unstored.pop(arrival.identity, None)
        outgoing = {row.id for row in plan.rows.values() if row.import_id in self._replaces}
        outgoing -= self._db.ask(labels.moderated, self._site.id, outgoing)
        self._count(batch, [("new" if id_ in outgoing else status, plan.rows.get(id_)) for status, id_ in plan.slots])

    def _sort_out(self, batch: Sequence[FileRecord], unstored: dict[str, list[Arrival]] | None = None) -> Plan:
        offer = Offer(self._site, batch, decision=self._decision)
        return self._db.ask(sort_out, self._site, [offer], time.time(), unstored)

    def _recognise(self, batch: Sequence[FileRecord]) -> None:
        """Gives a row that seems new the id of the stored submission that it is, if there is one."""
        if not self._lookalikes.last_row:
            return
        slots = self._sort_out(batch).slots
        self._lookalikes.taken.update(id_ for status, id_ in slots if status == "retry")
        for record, (status, _) in zip(batch, slots, strict=True):
            if status == "new":
                record.id = self._lookalikes.find(record) or record.id

    def _count(self, batch: Sequence[FileRecord], outcomes: Sequence[tuple[Status, Submission | None]]) -> None:
        given = {}
        for record, (status, row) in zip(batch, outcomes, strict=True):
            self._changes["added"] += status in ("new", "edit")
            self._changes["edits"] += status == "edit"
            self._changes["labels_kept"] += status == "kept"
            if status == "retry" and row and record.label and record.label != row.label:
                given[row.id] = record.label
        self._changes["relabelled"] += len(self._label("submission", given))

    def _label(self, subject: Subject, given: Mapping[str, Label]) -> list[str]:
        """Returns who got a label. A file never overrules a person, nor a person's withdrawal of a label."""
        if not given:
            return []
        with self._db.read() if self._dry_run else self._db.write(self._site.id) as connection:
            moderated = labels.moderated(connection, self._site.id, given)
            marks = [Mark(subject, name, label) for name, label in given.items() if name not in moderated]
            if marks and not self._dry_run:
                self._confirm(connection)
                making.extend(connection, self._site, self._decision._replace(at=time.time()), marks)
        self._changes["labels_kept"] += len(moderated)
        return [mark.subject_id for mark in marks]

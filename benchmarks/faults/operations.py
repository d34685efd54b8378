"""What the soak breaks off. Each operation is planned, run by a process that may be killed, and then checked.

`run` calls the services that the routes, commands and jobs call, and acknowledges where they would answer.
`check` first looks at what the kill left, then does what a client or a worker would do next, and looks again.
"""

import json
import random
import sqlite3
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, ClassVar

from sqlalchemy import func, select

from benchmarks.faults.stores import RELEASED_SCHEMA, Row, checked_rows, require
from benchmarks.rig.processes import wait_until
from chaffwall.domain import Record
from chaffwall.files.options import FileOptions
from chaffwall.jobs.child import perform
from chaffwall.services.access import sites
from chaffwall.services.decisions import making
from chaffwall.services.graph.status import SCAN_JOB
from chaffwall.services.moderating import labels, search
from chaffwall.services.operations import backups, jobs, privacy, purging
from chaffwall.services.operations.startup import open_database
from chaffwall.services.transfer.imports import import_files
from chaffwall.services.verdicts.pipeline import Offer, Pipeline
from chaffwall.services.verdicts.site_state import STARTER, load_model
from chaffwall.settings import Settings
from chaffwall.store import decisions, tables
from chaffwall.store.access.sites import setup
from chaffwall.store.engine.copying import row_counts
from chaffwall.store.engine.database import Database
from chaffwall.store.engine.migrate import revision_of

Acknowledge = Callable[[Any], None]
_WORDS = {
    "ham": "the dough rose well with rye flour but my oven runs hot so which shelf is best thanks".split(),  # noqa: SIM905
    "spam": "cheap casino bonus pills win money now click www.prize.example loans free offer".split(),  # noqa: SIM905
}
_AUTHORS = 12


def in_small_steps() -> None:
    """So that a few hundred rows take as many commits as thousands do."""
    making.SUBJECTS_A_STEP = 25
    purging._ROWS_A_WRITE = privacy._ROWS_A_COMMIT = 8


def record(dice: random.Random, **fields: object) -> dict[str, Any]:
    """One in five is a review. Each of its author's details holds the word by which a search of bytes finds them."""
    author, kind = f"writer{dice.randrange(_AUTHORS):02}x", dice.choice(["ham", "ham", "spam"])
    return {
        "external_id": uuid.uuid4().hex,
        "author_id": author,
        "author_name": f"Name {author}",
        "author_email": f"{author}@example.org",
        "target_id": f"page-{dice.randrange(12)}",
        "rating": dice.randint(1, 5) if dice.random() < 0.2 else None,
        "content": " ".join([*dice.sample(_WORDS[kind], 9), author]),
        "label": kind,
        **fields,
    }


def _as_decided(rows: dict[str, Row]) -> dict[str, tuple[str, str | None]]:
    """A label or a scan may move other reviews between folders."""
    return {name: (row.id, row.label) for name, row in rows.items()}


class Operation:
    def __init__(self, settings: Settings, db: Database, before: dict[str, Row], dice: random.Random) -> None:
        self.settings, self.before, self.dice = settings, before, dice
        self.site = sites.named(db, sites.DEFAULT_SITE)
        self.plan(db)

    def plan(self, db: Database) -> None:
        """In the parent, before the fork."""

    def run(self, db: Database, acknowledge: Acknowledge) -> None:
        raise NotImplementedError

    def check(self, db: Database, left: dict[str, Row], acknowledged: list[Any]) -> None:
        raise NotImplementedError

    def require_unchanged(self, rows: dict[str, Row], but: Iterable[str] = ()) -> None:
        before, after = _as_decided(self.before), _as_decided(rows)
        differing = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
        require(differing <= set(but), "A row was lost, added or relabelled that had no part in it.")


class Submissions(Operation):
    def plan(self, db: Database) -> None:
        sizes = [self.dice.choice([1, 1, 1, 3, 12]) for _ in range(8)]
        self.batches = [[Record(**record(self.dice)) for _ in range(size)] for size in sizes]

    def run(self, db: Database, acknowledge: Acknowledge) -> None:
        pipeline = Pipeline(db)
        for batch in self.batches:
            acknowledge([row.id for _, row in pipeline.judge([Offer(self.site, batch)])[0]])
        search.index_step(db, self.site.id)

    def check(self, db: Database, left: dict[str, Row], acknowledged: list[Any]) -> None:
        sent = self.batches[: len(acknowledged) + 1]
        names = [[each.external_id or "" for each in batch] for batch in sent]
        for batch, ids in zip(names, acknowledged, strict=False):
            require([left[name].id for name in batch if name in left] == ids, "An acknowledged submission is lost.")
        require(len({name in left for name in names[-1]}) == 1, "A batch is half stored.")
        Pipeline(db).judge([Offer(self.site, batch) for batch in sent])
        after, everything = checked_rows(db), [name for batch in names for name in batch]
        require(left.items() <= after.items() and after.keys() >= set(everything), "A retry was not recognised.")
        self.require_unchanged(after, but=everything)


class Decisions(Operation):
    """Labels on a few rows or many, some of which are then undone."""

    def plan(self, db: Database) -> None:
        listed = [name for name, row in self.before.items() if row.folder != "purged"]
        self.steps: list[tuple[Any, list[str]]] = []
        self.states = [_as_decided(self.before)]
        for _ in range(2):
            label = self.dice.choice(["spam", "ham"])
            names = self.dice.sample(listed, min(len(listed), self.dice.choice([1, 10, 90])))
            self.steps.append((label, [self.before[name].id for name in names]))
            self.states.append(self.states[-1] | {name: (self.before[name].id, label) for name in names})
            if self.dice.random() < 0.7:
                self.steps.append((None, []))
                self.states.append(self.states[-2])
        self.actor = f"user:{uuid.uuid4().hex}"

    def run(self, db: Database, acknowledge: Acknowledge) -> None:
        made = ""
        for number, (label, ids) in enumerate(self.steps):
            if label:
                made = labels.give(db, self.site, ids, label, self.actor, note=str(number)).id or ""
            else:
                making.undo(db, self.site, made, self.actor)
            acknowledge(made)

    def check(self, db: Database, left: dict[str, Row], acknowledged: list[Any]) -> None:
        making.finish_all(db, self.settings)
        stored, _ = db.ask(decisions.page, self.site.id, cursor=None, limit=10, actor=self.actor)
        require(all(each.state in ("made", "undone") for each in stored), "A decision was never finished.")
        require(all(each.covered == len(self.steps[int(each.note or "")][1]) for each in stored), "It is half made.")
        done = sum(1 + (each.state == "undone") for each in stored)
        require(done - len(acknowledged) in (0, 1), "An acknowledged decision is lost, or one is doubled.")
        require(_as_decided(checked_rows(db)) == self.states[done], "The labels differ from the decisions.")


class Imports(Operation):
    def plan(self, db: Database) -> None:
        self.records = [record(self.dice) for _ in range(110)]
        for number, each in enumerate(self.records[:24]):  # a ring, for scans to find
            author, day = f"writer{_AUTHORS + number % 6}x", f"2024-03-{number + 1:02}"
            each |= {"author_id": author, "author_name": None, "author_email": None, "content": None, "rating": 5}
            each |= {"target_id": f"product-{number // 6}", "device_id": "phone", "created_at": day, "label": None}
        self.text = "\n".join(map(json.dumps, self.records))

    def run(self, db: Database, acknowledge: Acknowledge) -> None:
        file = self.settings.data_dir.with_name("history.jsonl")  # the owner's, and so outside the data folder
        file.write_text(self.text)
        work = jobs.Work(db, self.settings, self.site, "soak")
        acknowledge(import_files(work, [(file, file.name)], FileOptions())["decision"])

    def check(self, db: Database, left: dict[str, Row], acknowledged: list[Any]) -> None:
        if not acknowledged:
            self.run(db, acknowledged.append)
            require(left.items() <= (left := checked_rows(db)).items(), "Importing again changed stored rows.")
        wanted = {each["external_id"]: each["label"] for each in self.records}
        require({name: left[name].label for name in wanted if name in left} == wanted, "A row or label is missing.")
        self.require_unchanged(left, but=wanted)
        [last], _ = db.ask(decisions.page, self.site.id, cursor=None, limit=1, kind="import")
        require((last.state, last.covered) == ("made", len(wanted)), "The import is not one whole decision.")


class Purges(Operation):
    def run(self, db: Database, acknowledge: Acknowledge) -> None:
        acknowledge(purging.purge(db, self.site, "spam", None, "soak").purged)

    def check(self, db: Database, left: dict[str, Row], acknowledged: list[Any]) -> None:
        if not acknowledged:
            self.run(db, acknowledged.append)
            left = checked_rows(db)
        kept = {name: row for name, row in self.before.items() if row.label or row.folder != "spam"}
        purged = {name: row._replace(folder="purged") for name, row in kept.items() if row.folder == "spam"}
        require(left == kept | purged, "The purge took too much or too little.")


class Erasures(Operation):
    def plan(self, db: Database) -> None:
        self.author = self.dice.choice([row.account for row in self.before.values() if row.account])

    def run(self, db: Database, acknowledge: Acknowledge) -> None:
        acknowledge(privacy.erase_author(db, self.site, privacy.Author(self.author), "soak")["submissions"])

    def check(self, db: Database, left: dict[str, Row], acknowledged: list[Any]) -> None:
        if not acknowledged:
            self.run(db, acknowledged.append)
            left = checked_rows(db)
        others = {name: row for name, row in self.before.items() if row.account != self.author}
        require(left == others, "The erasure took too much or too little.")
        with db.read() as connection:
            for table in tables.metadata.sorted_tables if not db.file else ():
                require(self.author not in repr(connection.execute(select(table)).all()), f"{table} has the author.")
        found = subprocess.run(["grep", "-rlF", self.author, self.settings.data_dir, tempfile.gettempdir()])
        require(found.returncode == 1, "A file still has the author.")


class _Job(Operation):
    kind: ClassVar[str]

    def plan(self, db: Database) -> None:
        self.job = jobs.request(db, self.site, self.kind, "soak")

    def run(self, db: Database, acknowledge: Acknowledge) -> None:
        if job := jobs.claim(db, lease_seconds=-1):
            perform(db, self.settings, job)
        acknowledge(jobs.get(db, self.site, self.job.id).state)

    def check(self, db: Database, left: dict[str, Row], acknowledged: list[Any]) -> None:
        self.require_unchanged(left)
        self.check_result(db)
        if again := jobs.claim(db, 60):
            require(again.id == self.job.id and not acknowledged, "A job that had ended was taken again.")
            if self.dice.random() > 0.1:  # running each to its end would take most of the soak's time
                jobs.change(db, again, state="failed", finished_at=time.time())
                return
            perform(db, self.settings, again)
            self.require_unchanged(checked_rows(db))
            self.check_result(db)
        require(jobs.get(db, self.site, self.job.id).state == "done", "The job was lost, or failed.")

    def check_result(self, db: Database) -> None:
        raise NotImplementedError


class Scans(_Job):
    kind = SCAN_JOB

    def check_result(self, db: Database) -> None:
        with db.read() as connection:
            rings = set(connection.scalars(select(tables.rings.c.id)))
            require(set(connection.scalars(select(tables.ring_reviews.c.ring_id))) <= rings, "A ring is half stored.")


class Retrainings(_Job):
    kind = "retrain"

    def check_result(self, db: Database) -> None:
        model_id = db.ask(setup, self.site.id).model_id
        require(db.ask(load_model, self.site.id, model_id).id == (model_id or STARTER), "The model cannot serve.")


class Backups(Operation):
    def plan(self, db: Database) -> None:
        self.file = self.settings.data_dir / "backups" / "backup.db"
        self.file.parent.mkdir(exist_ok=True)

    def run(self, db: Database, acknowledge: Acknowledge) -> None:
        backups.back_up(self.settings, self.file)
        acknowledge(True)

    def check(self, db: Database, left: dict[str, Row], acknowledged: list[Any]) -> None:
        require(left == self.before, "A backup changed the database.")
        require(self.file.exists() or not acknowledged, "An acknowledged backup is missing.")
        if self.file.exists():
            with closing(sqlite3.connect(self.file)) as copy:
                require(copy.execute("PRAGMA integrity_check").fetchone() == ("ok",), "The backup is damaged.")
                for name, rows in db.ask(row_counts).items():
                    require(copy.execute(f"SELECT count(*) FROM {name}").fetchone() == (rows,), "It is not whole.")
            self.file.unlink()
        wait_until(lambda: not _files_in(self.file.parent), seconds=60)


def _files_in(folder: Path) -> bytes:
    """Another process may be deleting them."""
    return subprocess.run(["find", folder, "-type", "f"], capture_output=True).stdout


class Upgrades:
    """The first start on a database of the release, compared with one that nobody disturbed."""

    undisturbed: ClassVar[list[object]] = []

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def run(self, _: Database, acknowledge: Acknowledge) -> None:
        open_database(self.settings).close()
        acknowledge(True)

    def check(self, acknowledged: list[Any]) -> None:
        with closing(Database(self.settings.url)) as db:
            left = revision_of(db)
        with closing(open_database(self.settings)) as db, db.read() as connection:
            require(left == revision_of(db) or (left == RELEASED_SCHEMA and not acknowledged), "It is half migrated.")
            marks = connection.scalar(select(func.count(tables.submissions.c.fingerprint.distinct())))
            upgraded = [checked_rows(db), row_counts(connection), marks]
        Upgrades.undisturbed = Upgrades.undisturbed or list(upgraded)
        require(upgraded == Upgrades.undisturbed, "The upgrade lost or doubled something.")

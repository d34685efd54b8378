"""Takes one input through its reader, and whatever that gives through judging, showing, searching and deleting."""

import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import orjson

from benchmarks.fuzz.samples import FIELD_BREAK, workbook_of
from chaffwall.akismet.comments import read_comment
from chaffwall.akismet.form import Form
from chaffwall.akismet.matching import derived_id, find
from chaffwall.classifiers.item import KINDS
from chaffwall.console.marking import marked
from chaffwall.domain import MAX_ID, MAX_LINE, MAX_TEXT, FileRecord, Record, validated
from chaffwall.errors import Refusal
from chaffwall.files.dates import DateReader
from chaffwall.files.options import FileOptions
from chaffwall.files.preview import columns_of
from chaffwall.files.reading import read_records
from chaffwall.files.sources import MAX_UNPACKED
from chaffwall.garbage import seldom_collected
from chaffwall.services.access import sites
from chaffwall.services.moderating import lists, queue, search, submissions
from chaffwall.services.shapes import stored_shape
from chaffwall.services.verdicts.identity import bare
from chaffwall.services.verdicts.pipeline import Offer, Pipeline
from chaffwall.store.engine.database import Database
from chaffwall.store.submissions import Filter

_TEXT_FIELDS = {"content": MAX_TEXT, "title": MAX_LINE, "author_name": MAX_LINE, "author_url": MAX_LINE}
_TEXT_FIELDS |= {"author_email": MAX_ID, "context": MAX_TEXT}
_RECORDS_FOLLOWED = 3  # of each file


def stretched(data: bytes, start: int, length: int, size: int) -> bytes:
    """With one piece repeated until the whole has about this size, which is how a slow pattern shows."""
    start %= len(data) or 1
    piece = data[start : start + length]
    return data[:start] + piece * (max(size - len(data), 0) // (len(piece) or 1)) + data[start:]


class _Complaints(logging.Handler):
    """The service survives a reader's fault and logs it. Here that is a failure."""

    first: BaseException | None = None

    def emit(self, record: logging.LogRecord) -> None:
        self.first = self.first or (record.exc_info and record.exc_info[1]) or AssertionError(record.getMessage())


class Trial:
    def __init__(self, db: Database, folder: Path) -> None:
        self._db, self._site, self._file = db, sites.named(db, sites.DEFAULT_SITE), folder / "input"
        self._pipeline = Pipeline(db)
        self.seconds: dict[str, float] = {}  # of CPU, by step, for the last input
        lists.add(db, self._site, "block", "word", "cheap pills", "fuzz")
        lists.add(db, self._site, "allow", "domain", "a.example", "fuzz")
        self._readers: dict[str, Callable[[bytes], Sequence[Record]]] = {
            "text": _read_text,
            "form": self._read_form,
            "date": _read_date,
            "xlsx": lambda rows: self._read_file(workbook_of(rows)),
        }
        self.run("text", b"The models load now, at https://a.example")

    def run(self, reader: str, data: bytes) -> int:
        """Returns how many records were followed. Anything that it raises is a fault."""
        self.seconds, complaints = {}, _Complaints(logging.ERROR)
        logging.getLogger("chaffwall").addHandler(complaints)
        try:
            records: Sequence[Record] = ()
            with self._timed("reading"), suppress(Refusal):
                records = self._readers.get(reader, self._read_file)(data)
            for record in records:
                self._follow(record)
        finally:
            logging.getLogger("chaffwall").removeHandler(complaints)
        if complaints.first:
            raise complaints.first
        return len(records)

    def _follow(self, record: Record) -> None:
        db, site = self._db, self._site
        with self._timed("judging"):
            [[(_, row)]] = self._pipeline.judge([Offer(site, [record])])
            bare(row.content)
        try:
            with self._timed("showing"):
                [entry] = queue.describe(db, site, self._pipeline.states, [row], excerpt=None)
                marked(entry.text, entry.telling)
                orjson.dumps(stored_shape(row))
            with self._timed("searching"):
                search.index_step(db, site.id)
                search.page(db, site, Filter(), (row.content or "")[: search.MAX_QUERY], cursor=None, limit=1)
                if not search.page(db, site, Filter(), row.id, cursor=None, limit=1).items:
                    raise AssertionError("A search for its id does not find it.")
        finally:
            with self._timed("deleting"):
                submissions.delete(db, site, row.id, "fuzz")

    def _read_form(self, data: bytes) -> list[Record]:
        mention, _ = read_comment(Form(data))
        self._db.ask(find, self._site, mention, is_repeat=True)
        derived_id(mention.record, self._site)
        return [mention.record]

    @seldom_collected()  # as in `import` and `check`
    def _read_file(self, data: bytes) -> list[FileRecord]:
        self._file.write_bytes(data)
        if not len(data) % 8:  # which saves reading every input twice
            orjson.dumps([column._asdict() for column in columns_of(self._file, "input", FileOptions(), MAX_UNPACKED)])
        entries = list(read_records(self._file, FileOptions()))
        records = (entry for entry in entries if isinstance(entry, FileRecord) and not entry.describes_account)
        return list(islice(records, _RECORDS_FOLLOWED))

    @contextmanager
    def _timed(self, step: str) -> Iterator[None]:
        started = cpu_seconds()
        yield
        self.seconds[step] = max(self.seconds.get(step, 0), cpu_seconds() - started)


def cpu_seconds() -> float:
    """A workbook is opened by a child process."""
    return time.process_time() + sum(os.times()[2:4])


def _read_text(data: bytes) -> list[Record]:
    parts = data.decode(errors="replace").split(FIELD_BREAK, len(_TEXT_FIELDS) - 1)
    fields = {name: part[:limit] for (name, limit), part in zip(_TEXT_FIELDS.items(), parts, strict=False)}
    kind = KINDS[len(data) % len(KINDS)]
    return [validated(Record, {**fields, "kind": kind, "rating": 5 if kind == "review" else None})]


def _read_date(data: bytes) -> list[Record]:
    """As a file's cell, and as the API's `created_at`."""
    text = data.decode(errors="replace")
    moments: list[object] = [text]
    with suppress(ValueError, Refusal):
        moments.append(DateReader((None, "dmy", "mdy")[len(data) % 3], list)(text))
    records = []
    for moment in moments:
        with suppress(Refusal):
            records.append(validated(Record, {"rating": 4, "author_id": "u", "target_id": "k", "created_at": moment}))
    return records

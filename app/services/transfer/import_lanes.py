"""A large import in two processes: one judges its next batch while the other commits.

They take turns to write, so rows are stored in the same order as by one. As with two workers of a server, a batch may
be judged without knowledge of the one just before it.
"""

import gc
import multiprocessing
import signal
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import replace
from multiprocessing.connection import Connection as Pipe

from sqlalchemy import Connection

from chaffwall.errors import Refusal, Unavailable
from chaffwall.files.spool import Batch
from chaffwall.services.operations.jobs import Work
from chaffwall.services.transfer.import_batches import Importer
from chaffwall.services.transfer.import_summary import Summary
from chaffwall.settings import Settings
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database


@contextmanager
def rare_collections() -> Iterator[None]:
    """Batches are many objects and no cycles; searching them for cycles took a tenth of an import's time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


class _Lane(Database):
    """A database whose writes wait until the other lane's batch is stored."""

    def __init__(self, address: str, wait: Callable[[], object]) -> None:
        super().__init__(address)
        self._wait = wait
        self.has_turn = False

    def write(self, *site_ids: int) -> AbstractContextManager[Connection]:  # type: ignore[override]
        self.take_turn()
        return super().write(*site_ids)

    def take_turn(self) -> None:
        if not self.has_turn:
            self._wait()
            self.has_turn = True

    def store(self, importer: Importer, batch: Batch) -> None:
        if batch.edits_previous:
            self.take_turn()
        importer.store(batch.records())
        self.take_turn()  # also after a batch with nothing to write
        self.has_turn = False


def store_in_two_lanes(work: Work, summary: Summary, batches: Iterator[Batch]) -> None:
    context = multiprocessing.get_context("spawn")
    pipe, their_end = context.Pipe()
    helper = context.Process(target=_second_lane, args=(work.settings, work.site, work.actor, their_end), daemon=True)
    helper.start()
    their_end.close()
    report_due = False
    theirs: Batch | None = None

    def change_over() -> None:
        """Just before we write: the other lane reports its batch stored, and gets its next to judge meanwhile."""
        nonlocal report_due
        if report_due:
            report, report_due = pipe.recv(), False
            if isinstance(report, Refusal):
                raise report
            summary.changes.update(report.changes)
            summary.replay.update(report.replay)
        if theirs:
            pipe.send(theirs)
            report_due = True

    try:
        with closing(_Lane(work.settings.url, change_over)) as lane:
            importer = Importer(replace(work, db=lane), summary)
            for ours in batches:
                theirs = next(batches, None)
                lane.store(importer, ours)
                if theirs:
                    pipe.send("your turn")
            theirs = None
            change_over()
    except (EOFError, ConnectionError):
        raise Unavailable("The import's second process died. Run the import again: it carries on from here.") from None
    finally:
        pipe.close()
        helper.join()


def _second_lane(settings: Settings, site: Site, actor: str, pipe: Pipe) -> None:
    """Ends when the first process closes the pipe, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    summary = Summary(dry_run=False)
    with suppress(EOFError, ConnectionError), rare_collections(), closing(_Lane(settings.url, pipe.recv)) as lane:
        importer = Importer(Work(lane, settings, site, actor), summary)
        try:
            while True:
                lane.store(importer, pipe.recv())
                pipe.send(summary)
                summary.changes.clear()
                summary.replay.clear()
        except Refusal as refusal:
            lane.take_turn()  # the first lane listens only after it has passed the turn
            pipe.send(refusal)

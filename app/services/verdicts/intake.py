"""The queue between a server's requests and the pipeline.

Each batch is whatever has queued while the last one ran, so there is no timer, and a busy server commits many
submissions at once. A small batch on SQLite is judged on the event loop itself, since handing it to a thread and back
costs more than judging a comment. Anything that could keep the loop waiting goes to the thread.
"""

import asyncio
import contextvars
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeAlias

from chaffwall.domain import MAX_BATCH
from chaffwall.errors import Unavailable
from chaffwall.services.verdicts.pipeline import Offer, Outcome, Pipeline
from chaffwall.store.engine.database import ImpatientDatabase

_CHARACTERS_A_PLACE = 2_000  # a long text takes several places in the queue, which bounds its memory too
_SMALL_BATCH = 128  # places
_CONTENDED_SECONDS = 0.25  # how long to stay on the thread after finding the database busy
_STALLED_SECONDS = 10  # a database that hangs must not take every caller with it

_Answer: TypeAlias = list[Outcome] | Exception


class _Waiting(NamedTuple):
    offer: Offer
    places: int
    future: "asyncio.Future[list[Outcome]]"


class Intake:
    def __init__(self, pipeline: Pipeline, limit: int) -> None:
        self._pipeline, self._limit = pipeline, limit
        self._loop = asyncio.get_running_loop()
        self._queue: deque[_Waiting] = deque()
        self._draining: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "intake")
        self._impatient = ImpatientDatabase(pipeline.db) if pipeline.db.file else None
        self._contended_until = 0.0
        self._busy_since: float | None = None
        self.waiting = 0
        self.failed_at = float("-inf")  # when the database last refused a batch

    async def judge(self, offer: Offer) -> list[Outcome]:
        """Returns once the outcomes are on disk."""
        places = len(offer.records)
        for record in offer.records:
            places += (len(record.content or "") + len(record.context or "")) // _CHARACTERS_A_PLACE
        self.require_room(places)
        future: asyncio.Future[list[Outcome]] = self._loop.create_future()
        self._queue.append(_Waiting(offer, places, future))
        if self._draining is None:  # its context is empty, because a batch is no one request's
            self._draining = self._loop.create_task(self._drain(), context=contextvars.Context())
        self.waiting += places
        try:
            return await future
        finally:
            self.waiting -= places

    def require_room(self, places: int) -> None:
        if self.waiting and self.waiting + places > self._limit:
            raise Unavailable("The server is overloaded. Try again shortly.")
        if (since := self._busy_since) and time.monotonic() - since > _STALLED_SECONDS:
            raise Unavailable("The database is not keeping up. Try again shortly.")

    async def close(self) -> None:
        """Finishes what was accepted."""
        if self._draining:
            await self._draining
        self._thread.shutdown()
        if self._impatient:
            self._impatient.close()

    async def _drain(self) -> None:
        while self._queue:
            batch, places = [], 0
            while self._queue and places < MAX_BATCH:
                batch.append(self._queue.popleft())
                places += batch[-1].places
            offers = [waiting.offer for waiting in batch]
            answers = self._answers_at_once(offers) if places <= _SMALL_BATCH else None
            if answers is None:
                self._busy_since = time.monotonic()
                answers = await self._loop.run_in_executor(self._thread, self._answers, offers)
                self._busy_since = None
            _deliver(batch, answers)
        self._draining = None

    def _answers_at_once(self, offers: Sequence[Offer]) -> Sequence[_Answer] | None:
        if self._impatient is None or time.monotonic() < self._contended_until:
            return None
        try:
            return self._pipeline.judge(offers, self._impatient)
        except Exception:  # nothing was stored; the thread tries again, with patience, and reports what it meets
            self._contended_until = time.monotonic() + _CONTENDED_SECONDS
            return None

    def _answers(self, offers: Sequence[Offer]) -> Sequence[_Answer]:
        try:
            return self._pipeline.judge(offers)
        except Exception as error:
            if isinstance(error, Unavailable):
                self.failed_at = time.monotonic()
            if len(offers) == 1 or isinstance(error, Unavailable):
                return [error] * len(offers)
        return [self._answers([offer])[0] for offer in offers]  # one request's fault must not cost another its verdict


def _deliver(batch: Sequence[_Waiting], answers: Sequence[_Answer]) -> None:
    for (_, _, future), answer in zip(batch, answers, strict=True):
        if future.cancelled():
            continue
        if isinstance(answer, Exception):
            future.set_exception(answer)
        else:
            future.set_result(answer)

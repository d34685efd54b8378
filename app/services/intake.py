"""The queue between a server's requests and its one judging thread.

The thread takes whatever has queued while the last batch ran, so there is no timer, and a busy server commits many
submissions at once.
"""

import asyncio
import threading
import time
from collections.abc import Sequence
from queue import SimpleQueue
from typing import TypeAlias

from app.domain import MAX_BATCH
from app.errors import Unavailable
from app.services.moderation import Moderation, Offer, Outcome

_CHARACTERS_A_PLACE = 5_000  # a long text takes several places in the queue, which bounds its memory too
_STALLED_SECONDS = 10  # a database that hangs must not take every caller with it

_Answer: TypeAlias = list[Outcome] | Exception
_Waiting: TypeAlias = tuple[Offer, "asyncio.Future[list[Outcome]]"]


class Intake:
    def __init__(self, moderation: Moderation, limit: int) -> None:
        self._moderation, self._limit = moderation, limit
        self._loop = asyncio.get_running_loop()
        self._queue: SimpleQueue[_Waiting | None] = SimpleQueue()
        self._busy_since: float | None = None
        self._thread = threading.Thread(target=self._run, name="intake", daemon=True)
        self._thread.start()
        self.waiting = 0
        self.failed_at = float("-inf")  # when the database last refused a batch

    async def judge(self, offer: Offer) -> list[Outcome]:
        """Returns once the outcomes are on disk."""
        places = sum(1 + (len(r.content or "") + len(r.context or "")) // _CHARACTERS_A_PLACE for r in offer.records)
        self.require_room(places)
        future: asyncio.Future[list[Outcome]] = self._loop.create_future()
        self._queue.put((offer, future))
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
        self._queue.put(None)
        await asyncio.to_thread(self._thread.join)

    def _run(self) -> None:
        closing = False
        while not closing:
            batch: list[_Waiting] = []
            size = 0
            while size < MAX_BATCH and not (batch and self._queue.empty()):
                waiting = self._queue.get()
                if closing := waiting is None:
                    break
                assert waiting is not None
                batch.append(waiting)
                size += len(waiting[0].records)
            if batch:
                self._busy_since = time.monotonic()
                answers = self._answers([offer for offer, _ in batch])
                self._busy_since = None
                self._loop.call_soon_threadsafe(_deliver, batch, answers)

    def _answers(self, offers: Sequence[Offer]) -> Sequence[_Answer]:
        try:
            return self._moderation.judge(offers)
        except Exception as error:
            if isinstance(error, Unavailable):
                self.failed_at = time.monotonic()
            if len(offers) == 1 or isinstance(error, Unavailable):
                return [error] * len(offers)
        return [self._answers([offer])[0] for offer in offers]  # one request's fault must not cost another its verdict


def _deliver(batch: Sequence[_Waiting], answers: Sequence[_Answer]) -> None:
    for (_, future), answer in zip(batch, answers, strict=True):
        if future.cancelled():
            continue
        if isinstance(answer, Exception):
            future.set_exception(answer)
        else:
            future.set_result(answer)

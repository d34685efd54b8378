"""The queue between a server's requests and the pipeline.

Each batch is whatever has queued while the last one ran, so there is no timer, and a busy server commits many
submissions at once. A small batch on SQLite is judged on the event loop itself, since handing it to a thread and back
costs more than judging a comment. Anything that could keep the loop waiting goes to the thread.

All sites share one lane, and so its commits. On PostgreSQL a site that is found locked moves for a while to a side
lane, which has a thread of its own, and waits for the lock there.
"""

import asyncio
import contextvars
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeAlias

from chaffwall.domain import MAX_BATCH
from chaffwall.errors import Unavailable
from chaffwall.services.verdicts.pipeline import Offer, Outcome, Pipeline
from chaffwall.store.engine.database import ImpatientDatabase, SiteBusy

_CHARACTERS_A_PLACE = 2_000  # a long text takes several places in the queue, which bounds its memory too
_SMALL_BATCH = 128  # places
_TURNS_TO_QUEUE = 3  # of the event loop, from an answer through the next request to its place in the queue
_CONTENDED_SECONDS = 0.25  # how long to stay on the thread after finding the database busy
_STALLED_SECONDS = 10  # a database that hangs must not take every caller with it
_LOCK_SECONDS = 0.015  # how long the shared lane waits for a site: most other writes are over by then
_SIDE_LANES = 6  # each may hold one of the pool's 15 connections
_ASIDE_SECONDS = 10  # a move costs a batch judged twice, so a site that is often locked does not move back at once
_SMALL_SHARE = 0.05  # of a full queue, for which a site is still let in: it is not the one that filled it

_OVERLOADED = "The server is overloaded. Try again shortly."

_Answer: TypeAlias = list[Outcome] | Exception


class _Waiting(NamedTuple):
    offer: Offer
    places: int
    future: "asyncio.Future[list[Outcome]]"


class Intake:
    def __init__(self, pipeline: Pipeline, limit: int) -> None:
        self._pipeline, self._limit = pipeline, limit
        self._shared = _Lane(pipeline, self._move_aside)
        self._side_lanes: list[_Lane] = []
        self._aside: dict[int, tuple[_Lane, float]] = {}  # by site, with the time of its move
        self._waiting: Counter[int] = Counter()  # places, by site
        self.waiting = 0

    @property
    def failed_at(self) -> float:
        """When the database last refused a batch."""
        return max(lane.failed_at for lane in (self._shared, *self._side_lanes))

    async def judge(self, offer: Offer) -> list[Outcome]:
        """Returns once the outcomes are on disk."""
        site_id, places = offer.site.id, len(offer.records)
        for record in offer.records:
            places += (len(record.content or "") + len(record.context or "")) // _CHARACTERS_A_PLACE
        lane = self._lane_of(site_id) if self._aside else self._shared
        self._require_room(lane, site_id, places)
        future: asyncio.Future[list[Outcome]] = lane.loop.create_future()
        lane.add(_Waiting(offer, places, future))
        self.waiting += places
        self._waiting[site_id] += places
        try:
            return await future
        finally:
            self.waiting -= places
            self._waiting[site_id] -= places

    def require_room(self) -> None:
        """For the sites in general. One that is locked is no reason to send the others elsewhere."""
        if self.waiting - sum(self._waiting[site_id] for site_id in self._aside) >= self._limit:
            raise Unavailable(_OVERLOADED)
        self._shared.require_progress()

    async def close(self) -> None:
        """Finishes what was accepted."""
        await self._shared.close()
        for lane in self._side_lanes:
            await lane.close()

    def _require_room(self, lane: "_Lane", site_id: int, places: int) -> None:
        if self.waiting and self.waiting + places > self._limit:
            is_small = self._waiting[site_id] + places <= max(1, _SMALL_SHARE * self._limit)
            if not is_small or self.waiting > 2 * self._limit:
                raise Unavailable(_OVERLOADED)
        lane.require_progress()

    def _lane_of(self, site_id: int) -> "_Lane":
        since = time.monotonic() - _ASIDE_SECONDS
        self._aside = {id_: move for id_, move in self._aside.items() if self._waiting[id_] or move[1] > since}
        return self._aside[site_id][0] if site_id in self._aside else self._shared

    def _move_aside(self, waiting: Sequence[_Waiting]) -> None:
        """Takes all that waits of one site."""
        sites_in = Counter(lane for lane, _ in self._aside.values())
        if len(self._side_lanes) < _SIDE_LANES and all(sites_in[lane] for lane in self._side_lanes):
            self._side_lanes.append(_Lane(self._pipeline.twin(), None))
        lane = min(self._side_lanes, key=sites_in.__getitem__)
        self._aside[waiting[0].offer.site.id] = lane, time.monotonic()
        for each in waiting:
            lane.add(each)


class _Lane:
    def __init__(self, pipeline: Pipeline, move_aside: Callable[[Sequence[_Waiting]], None] | None) -> None:
        """Without `move_aside`, it waits for a locked site."""
        self._pipeline, self._move_aside = pipeline, move_aside
        self.loop = asyncio.get_running_loop()
        self._queue: deque[_Waiting] = deque()
        self._draining: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "intake")
        self._impatient = ImpatientDatabase(pipeline.db) if pipeline.db.file else None
        self._contended_until = 0.0
        self._has_crowd = False
        self._busy_since: float | None = None
        self.failed_at = float("-inf")

    def add(self, waiting: _Waiting) -> None:
        self._queue.append(waiting)
        if self._draining is None:  # its context is empty, because a batch is no one request's
            self._draining = self.loop.create_task(self._drain(), context=contextvars.Context())

    def require_progress(self) -> None:
        if (since := self._busy_since) and time.monotonic() - since > _STALLED_SECONDS:
            raise Unavailable("The database is not keeping up. Try again shortly.")

    async def close(self) -> None:
        if self._draining:
            await self._draining
        self._thread.shutdown()
        if self._impatient:
            self._impatient.close()

    async def _gather(self) -> None:
        """Lets the loop answer the last batch, and read what that brings. Else clients split into three convoys."""
        idle_turns = 0
        while idle_turns < _TURNS_TO_QUEUE and len(self._queue) < _SMALL_BATCH // 2:
            queued = len(self._queue)
            await asyncio.sleep(0)
            idle_turns = idle_turns + 1 if len(self._queue) == queued else 0

    async def _drain(self) -> None:
        while self._queue:
            if self._has_crowd:
                await self._gather()
            batch, places = [], 0
            while self._queue and places < MAX_BATCH:
                batch.append(self._queue.popleft())
                places += batch[-1].places
            offers, self._has_crowd = [waiting.offer for waiting in batch], len(batch) > 1
            answers = self._answers_at_once(offers) if places <= _SMALL_BATCH else None
            if answers is None:
                self._busy_since = time.monotonic()
                answers = await self.loop.run_in_executor(self._thread, self._answers, offers)
                self._busy_since = None
            self._deliver(batch, answers)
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
            return self._pipeline.judge(offers, patience=_LOCK_SECONDS if self._move_aside else None)
        except SiteBusy as busy:
            by_site: dict[int, list[Offer]] = {}
            for offer in offers:
                by_site.setdefault(offer.site.id, []).append(offer)
            if len(by_site) == 1:
                return [busy] * len(offers)
            answers = {site_id: iter(self._answers(its)) for site_id, its in by_site.items()}
            return [next(answers[offer.site.id]) for offer in offers]
        except Exception as error:
            if isinstance(error, Unavailable):
                self.failed_at = time.monotonic()
            if len(offers) == 1 or isinstance(error, Unavailable):
                return [error] * len(offers)
        return [self._answers([offer])[0] for offer in offers]  # one request's fault must not cost another its verdict

    def _deliver(self, batch: Sequence[_Waiting], answers: Sequence[_Answer]) -> None:
        locked_out: dict[int, list[_Waiting]] = {}
        for waiting, answer in zip(batch, answers, strict=True):
            if waiting.future.cancelled():
                continue
            if not isinstance(answer, Exception):
                waiting.future.set_result(answer)
            elif isinstance(answer, SiteBusy) and self._move_aside:
                locked_out.setdefault(waiting.offer.site.id, []).append(waiting)
            else:
                waiting.future.set_exception(answer)
        for site_id, its in locked_out.items():
            assert self._move_aside
            self._move_aside([*its, *(each for each in self._queue if each.offer.site.id == site_id)])
            self._queue = deque(each for each in self._queue if each.offer.site.id != site_id)

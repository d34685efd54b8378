"""Each key's counts by blog and day, for the protocol's statistics."""

import asyncio
import time
from collections import Counter

from chaffwall.classifiers.durations import DAY
from chaffwall.errors import Unavailable
from chaffwall.services.access.keys import Caller
from chaffwall.store import akismet
from chaffwall.store.engine.database import Database
from chaffwall.store.tables import Counted, Measure

_SAVE_SECONDS = 1.0


class AkismetUsage:
    """Counts on the event loop and saves once a second: a crash can lose that second's counts, never a verdict."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._unsaved: Counter[Counted] = Counter()
        self._saving = asyncio.Lock()
        self._timer: asyncio.Task[None] | None = None

    def count(self, caller: Caller, blog: str, measure: Measure) -> None:
        self._unsaved[Counted(caller.site.id, caller.actor, int(time.time() // DAY), blog, measure)] += 1
        if self._timer is None or self._timer.done():
            self._timer = asyncio.create_task(self._keep_saving())

    async def totals(self, caller: Caller, days: range) -> dict[Counted, int]:
        """`days` count from the epoch."""
        await self._save()
        return await asyncio.to_thread(self._db.ask, akismet.usage_of, caller.site.id, caller.actor, days)

    async def close(self) -> None:
        await self._save()
        if self._timer:
            self._timer.cancel()

    async def _keep_saving(self) -> None:
        while self._unsaved:
            await asyncio.sleep(_SAVE_SECONDS)
            await self._save()

    async def _save(self) -> None:
        async with self._saving:
            counts, self._unsaved = self._unsaved, Counter()
            try:
                if counts:
                    await asyncio.to_thread(self._write, counts)
            except Unavailable:
                self._unsaved.update(counts)

    def _write(self, counts: Counter[Counted]) -> None:
        with self._db.write(*{counted.site_id for counted in counts}) as connection:
            akismet.add_usage(connection, counts)

"""Whether this process could store a verdict now."""

import asyncio
import time

from chaffwall.errors import Unavailable
from chaffwall.services.verdicts.intake import Intake
from chaffwall.store.engine import probing
from chaffwall.store.engine.database import EVERY_SITE, Database

_FRESH_SECONDS = 1  # anyone may ask, so asking must not cost a write each time
_PATIENCE_SECONDS = 10
_WARY_SECONDS = 3  # after a real write has failed, the success of a small one proves little


class Readiness:
    def __init__(self, db: Database, intake: Intake) -> None:
        self._db, self._intake = db, intake
        self._probe: asyncio.Future[bool] | None = None
        self._probed_at = 0.0

    async def require(self) -> None:
        self._intake.require_room()
        if self._probe is None or (self._probe.done() and time.monotonic() - self._probed_at > _FRESH_SECONDS):
            self._probe, self._probed_at = asyncio.ensure_future(asyncio.to_thread(self._can_write)), time.monotonic()
        probe = self._probe
        await asyncio.wait([probe], timeout=max(0, self._probed_at + _PATIENCE_SECONDS - time.monotonic()))
        has_failed = time.monotonic() - self._intake.failed_at < _WARY_SECONDS
        if has_failed or not (probe.done() and probe.result()):
            raise Unavailable("The database takes no writes: it is down, read-only, locked or out of space.")

    def _can_write(self) -> bool:
        try:
            with self._db.write(EVERY_SITE) as connection:
                probing.probe(connection)
        except Unavailable:
            return False
        return True

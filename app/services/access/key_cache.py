"""Admits requests by key without a query for each."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from chaffwall.errors import Unavailable
from chaffwall.services.access import keys
from chaffwall.services.access.allowances import Allowances
from chaffwall.services.access.keys import Caller
from chaffwall.settings import Settings
from chaffwall.store.access.keys import count_revoked
from chaffwall.store.engine.database import Database

KEY_STALENESS_SECONDS = 1.0
_PATIENCE_SECONDS = 10

T = TypeVar("T")


class KeyCache:
    """Remembers the valid keys, and asks once a second whether any has been revoked. Used on the event loop."""

    def __init__(self, db: Database, settings: Settings) -> None:
        self._db, self._settings = db, settings
        self._answers: dict[tuple[str, str | None], asyncio.Future[Caller]] = {}
        self.allowances = Allowances(settings.rate_limit, settings.hourly_limit)
        self._revoked = 0
        self._refresh: asyncio.Future[None] | None = None
        self._expiry = 0.0
        # Its own, since the shared ones may all be waiting for one locked site.
        self._in_thread = partial(asyncio.get_running_loop().run_in_executor, ThreadPoolExecutor(2, "keys"))

    async def admit(self, secret: str, site_name: str | None = None) -> Caller:
        now = time.monotonic()
        if self._refresh is None or now >= self._expiry:
            self._expiry = now + KEY_STALENESS_SECONDS
            self._refresh = asyncio.ensure_future(self._notice_revocations())
        if not self._refresh.done():
            await _in_time(self._refresh)
        answers, asked = self._answers, (secret, site_name)
        answer = answers.get(asked)
        if answer is None:
            lookup = self._in_thread(keys.authenticate, self._db, self._settings, secret, site_name)
            answer = answers[asked] = asyncio.ensure_future(lookup)
            # Refusals are not kept: strangers would fill the memory, and a missing site may be made.
            answer.add_done_callback(lambda done: (done.cancelled() or done.exception()) and answers.pop(asked))
        caller = answer.result() if answer.done() else await _in_time(answer)
        self.allowances.take_request(caller.actor, time.monotonic())
        return caller

    def forget(self) -> None:
        """Makes a revocation count at once in this worker."""
        self._answers = {}

    async def _notice_revocations(self) -> None:
        try:
            revoked = await self._in_thread(self._db.ask, count_revoked)
        except Unavailable:
            revoked = -1  # nothing is known, so every key is looked up again
        if revoked != self._revoked:
            self._answers, self._revoked = {}, revoked


async def _in_time(answer: "asyncio.Future[T]") -> T:
    try:
        return await asyncio.wait_for(asyncio.shield(answer), _PATIENCE_SECONDS)
    except TimeoutError:
        raise Unavailable("The database does not answer. Try again shortly.") from None

"""Admits requests by key without a query for each."""

import asyncio
import time

from app.errors import TooFast, Unavailable
from app.services import keys
from app.services.keys import Caller
from app.settings import Settings
from app.store.database import Database

KEY_STALENESS_SECONDS = 1.0
_PATIENCE_SECONDS = 10


class Doorman:
    """Remembers each key's answer and counts its requests, for one second at a time. Used on the event loop."""

    def __init__(self, db: Database, settings: Settings) -> None:
        self._db, self._settings = db, settings
        self._answers: dict[tuple[str, str | None], asyncio.Future[Caller]] = {}
        self._requests: dict[str, int] = {}
        self._expiry = 0.0

    async def admit(self, secret: str, site_name: str | None = None) -> Caller:
        now = time.monotonic()
        if now >= self._expiry:
            self._answers, self._requests, self._expiry = {}, {}, now + KEY_STALENESS_SECONDS
        answer = self._answers.get((secret, site_name))
        if answer is None or (answer.done() and answer.exception()):  # a site may have been made since
            lookup = asyncio.to_thread(keys.authenticate, self._db, self._settings, secret, site_name)
            answer = self._answers[secret, site_name] = asyncio.ensure_future(lookup)
        caller = answer.result() if answer.done() else await _in_time(answer)
        count = self._requests[secret] = self._requests.get(secret, 0) + 1
        if count > self._settings.rate_limit:
            raise TooFast(f"This key may send {self._settings.rate_limit} requests a second.")
        return caller

    def forget(self) -> None:
        """Makes a revocation count at once in this worker."""
        self._answers = {}


async def _in_time(answer: "asyncio.Future[Caller]") -> Caller:
    try:
        return await asyncio.wait_for(asyncio.shield(answer), _PATIENCE_SECONDS)
    except TimeoutError:
        raise Unavailable("The database does not answer. Try again shortly.") from None

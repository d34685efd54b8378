"""Admits Akismet's keys, which have only 48 bits, and so must not be open to guessing.

A network that has just tried many wrong keys learns nothing from further guesses. It can still use a key that has
worked from there before, or one issued within the last day, so that a guesser cannot lock the neighbours out.
"""

import asyncio
import re
import time

from chaffwall.classifiers.durations import DAY
from chaffwall.domain import parse_address
from chaffwall.errors import TooFast, Unauthenticated
from chaffwall.services.access.key_cache import KeyCache
from chaffwall.services.access.keys import Caller, digest_of
from chaffwall.store import akismet
from chaffwall.store.engine.database import Database

KEY_SHAPE = re.compile(r"[0-9a-fA-F]{12}")
WRONG_KEYS, WINDOW_SECONDS = 30, 60
NEW_KEY_SECONDS = DAY
_KEPT = 5_000


class AkismetGate:
    """Used on the event loop. Each worker counts for itself."""

    def __init__(self, db: Database, key_cache: KeyCache) -> None:
        self._db, self._key_cache = db, key_cache
        self._working: set[tuple[str, str]] = set()
        self._tried: dict[bytes, set[int]] = {}
        self._expiry = 0.0

    async def admit(self, secret: str, address: str) -> Caller:
        secret = secret.lower()
        if (secret, address) in self._working:
            return await self._key_cache.admit(secret)
        parsed = parse_address(address)
        network = parsed.packed[:8] if parsed else b""
        mark, tried = digest_of(f"{secret} {network.hex()}"), self._tried_from(network)
        if len(tried) < WRONG_KEYS:
            tried.add(hash(secret))  # before the look-up, or many guesses at once would all get one
        elif hash(secret) not in tried and not await asyncio.to_thread(self._is_excused, secret, mark):
            raise TooFast("Too many wrong keys have come from this address. Wait a minute.")
        if not KEY_SHAPE.fullmatch(secret):
            raise Unauthenticated("A key has 12 hexadecimal digits. Make one with: chaffwall keys add akismet")
        caller = await self._key_cache.admit(secret)
        tried.discard(hash(secret))
        if (secret, address) not in self._working:
            if len(self._working) >= _KEPT:
                self._working.clear()
            self._working.add((secret, address))
            await asyncio.to_thread(self._remember, caller, mark)
        return caller

    def _tried_from(self, network: bytes) -> set[int]:
        if (now := time.monotonic()) >= self._expiry:
            self._tried, self._expiry = {}, now + WINDOW_SECONDS
        if network not in self._tried and len(self._tried) >= _KEPT:
            network = b""  # all further networks share one allowance
        return self._tried.setdefault(network, set())

    def _is_excused(self, secret: str, mark: str) -> bool:
        return self._db.ask(akismet.is_known_or_new, mark, digest_of(secret), time.time() - NEW_KEY_SECONDS)

    def _remember(self, caller: Caller, mark: str) -> None:
        with self._db.write(caller.site.id) as connection:
            akismet.note_caller(connection, caller.site.id, mark)

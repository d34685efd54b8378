"""Argon2id hashes of passwords."""

import secrets
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from chaffwall.errors import Refusal, Unavailable

SHORTEST, LONGEST = 12, 1_000

# OWASP's 19 MiB profile, one at a time, so that a crowd at the sign-in form cannot take the server's memory or cores.
_hasher = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
_turn = threading.Lock()


def hash_of(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise Refusal(f"A password needs {SHORTEST} to {LONGEST:,} characters.")
    with _in_turn():
        return _hasher.hash(_as_bytes(password))


def is_right(password_hash: str | None, password: str) -> bool:
    """Takes as long without a hash, so that the time does not tell which users exist."""
    password_hash = password_hash or _decoy()
    with _in_turn():
        try:
            return _hasher.verify(password_hash, _as_bytes(password[: LONGEST + 1]))
        except VerifyMismatchError:
            return False


@cache
def _decoy() -> str:
    return hash_of(secrets.token_urlsafe())


def _as_bytes(password: str) -> bytes:
    """Keyboards differ in how they compose an accent."""
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


@contextmanager
def _in_turn() -> Iterator[None]:
    if not _turn.acquire(timeout=5):
        raise Unavailable("Too many people are signing in. Try again shortly.")
    try:
        yield
    finally:
        _turn.release()

"""Run as a script: zeroes what a SQLite database still holds of deleted rows. Writers wait for milliseconds at a time.

`secure_delete` zeroes a row where it lies. But when SQLite rebalances a page, earlier copies of its rows stay in the
"unallocated region" (sqlite.org/fileformat.html, 1.6), and about one erased author in fifty lived on there. VACUUM
would clear them, but stops all writes for as long as it takes to copy the database.

It needs a process of its own, because closing a descriptor of an open database drops SQLite's locks on it.
"""

import fcntl
import os
import sqlite3
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # by the first byte of a b-tree's page
_MOST_PAGES = 2 << 24  # other pages start with a page's number, whose first byte is below 2 up to here
_PAGES_A_TURN = 1_000
_PATIENCE_SECONDS = 5  # for readers, such as a backup, that keep the log from being emptied


def scrub(path: str) -> None:
    file, lock = os.open(path, os.O_RDWR), os.open(f"{path}.lock", os.O_RDWR)
    database = sqlite3.connect(path, timeout=_PATIENCE_SECONDS, isolation_level=None)
    with _alone(database, path, lock):
        size, pages, has_maps = (_pragma(database, name) for name in ("page_size", "page_count", "auto_vacuum"))
    if has_maps or pages >= _MOST_PAGES:
        sys.exit("Its pages cannot be told apart: it has auto_vacuum, or is over 128 GB. VACUUM it instead.")
    soiled = [start for start in range(size, pages * size, size) if _stale(os.pread(file, size, start))]
    for first in range(0, len(soiled), _PAGES_A_TURN):
        with _alone(database, path, lock):
            for start in soiled[first : first + _PAGES_A_TURN]:
                if stale := _stale(os.pread(file, size, start)):
                    os.pwrite(file, bytes(len(stale)), start + stale.start)
            # Any commit makes other connections drop their cached pages, which they would write back.
            database.execute(f"PRAGMA user_version = {_pragma(database, 'user_version')}")
        time.sleep(0.002)
    os.fsync(file)
    fcntl.flock(lock, fcntl.LOCK_EX)  # the last connection to close checkpoints
    database.close()


def _stale(page: bytes) -> range:
    """The unallocated region of a b-tree's page, unless it is all zeros."""
    if page[0] not in _HEADER_BYTES:
        return range(0)
    cells, content = struct.unpack_from(">HH", page, 3)
    start, end = _HEADER_BYTES[page[0]] + 2 * cells, min(content or 65_536, len(page))
    return range(start, end) if page[start:end] != bytes(max(end - start, 0)) else range(0)


@contextmanager
def _alone(database: sqlite3.Connection, path: str, lock: int) -> Iterator[None]:
    """While the block runs, nobody else writes, and the log is empty: the file is the database."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _pragma(database, "schema_version")  # a first read may have to wait while another process opens or closes it
        _pragma(database, "busy_timeout = 50")
        is_read = _pragma(database, "wal_checkpoint(TRUNCATE)")
        _pragma(database, f"busy_timeout = {_PATIENCE_SECONDS * 1000}")
        if not is_read:
            break
        fcntl.flock(lock, fcntl.LOCK_UN)
        if time.monotonic() > deadline:
            sys.exit("A long read, such as a backup, is under way.")
        time.sleep(0.2)
    database.execute("BEGIN IMMEDIATE")  # against programs that do not know our lock
    if Path(f"{path}-wal").stat().st_size:
        sys.exit("Another program is writing to it.")
    yield
    database.execute("COMMIT")
    fcntl.flock(lock, fcntl.LOCK_UN)


def _pragma(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchall()[0][0])


if __name__ == "__main__":
    scrub(sys.argv[1])

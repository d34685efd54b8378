"""Ids that sort by time, so that an index on them grows at one end."""

import itertools
import secrets
import time

_PROCESS = secrets.token_hex(3)
_counter = itertools.count(secrets.randbits(24))


def new_id() -> str:
    return f"{time.time_ns() // 1_000_000:012x}{_PROCESS}{next(_counter) & 0xFFFFFF:06x}"

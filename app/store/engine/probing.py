"""The write with which readiness is tested."""

import os

from sqlalchemy import Connection

from chaffwall.store.engine.dialects import Upsert
from chaffwall.store.tables import write_probe

# SQLite reuses its log's pages, so a full disk still takes a write that is smaller than a verdict's.
_BALLAST_BYTES = {"sqlite": 131_072, "postgresql": 16}
_PROBE = Upsert(write_probe, "ballast")


def probe(connection: Connection) -> None:
    _PROBE.many(connection, [(1, os.urandom(_BALLAST_BYTES[connection.dialect.name]))])

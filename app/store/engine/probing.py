"""What operating the service keeps: the readiness probe's row, and how far addresses have been blanked."""

import os

from sqlalchemy import BigInteger, Column, Connection, Integer, LargeBinary, Table

from chaffwall.store.engine.dialects import upsert
from chaffwall.store.tables import metadata, site_column

# SQLite reuses its log's pages, so a full disk still takes a write that is smaller than a verdict's.
_BALLAST_BYTES = {"sqlite": 131_072, "postgresql": 16}

write_probe = Table(
    "write_probe",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("ballast", LargeBinary, nullable=False),
)

# A site's rows commit in the order of `seq`, so one number says which have lost their addresses.
blanking_marks = Table(
    "blanking_marks", metadata, site_column(primary_key=True), Column("through", BigInteger, nullable=False)
)


def probe(connection: Connection) -> None:
    row = {"id": 1, "ballast": os.urandom(_BALLAST_BYTES[connection.dialect.name])}
    statement = upsert(connection.dialect, write_probe).values(row)
    connection.execute(statement.on_conflict_do_update(index_elements=["id"], set_=row))

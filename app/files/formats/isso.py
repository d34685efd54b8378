"""Rows of Isso's SQLite database."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing

from chaffwall.errors import Refusal
from chaffwall.files.remarks import Remark, Row, Unrecognised
from chaffwall.files.sources import MAX_ROW, Source, on_disk

_TABLES = "SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name IN ('comments', 'threads')"
_COMMENTS = """
    SELECT comments.id, tid, mode, text, created, author, email, website, uri, title
    FROM comments LEFT JOIN threads ON threads.id = tid ORDER BY comments.id
"""


def isso_rows(source: Source, mapping: Mapping[str, str]) -> Iterator[Row | Remark]:
    """A row's place in the table stands for its line."""
    try:
        with on_disk(source.open) as path, closing(sqlite3.connect(path)) as database:
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_ROW)
            database.row_factory = sqlite3.Row
            database.text_factory = lambda raw: raw.decode(errors="replace")
            if database.execute(_TABLES).fetchone()[0] != 2:  # a view under either name could run for ever
                raise Unrecognised(f"{source.name} is an SQLite database, but not Isso's.")
            yield from enumerate(map(dict, database.execute(_COMMENTS)), 1)
    except sqlite3.Error as error:
        raise Refusal(f"{source.name} cannot be read as Isso's database: {error}.") from None

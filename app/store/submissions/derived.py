"""Keeps what is derived from submissions in step with them: tallies, authors' records and the bands of known spam."""

from array import array
from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, delete, insert

from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.ratings import star_of
from chaffwall.store.engine.dialects import Prepared, Upsert
from chaffwall.store.row import Submission
from chaffwall.store.tables import accounts, spam_bands, tallies

_ADD_TALLIES = Upsert(tallies, "total", adding=True)
_ADD_RECORDS = Upsert(accounts, "spam", "ham", adding=True)
_ADD_BANDS = Prepared(insert(spam_bands).values({name: bindparam(name) for name in spam_bands.c.keys()}))  # noqa: SIM118
_DROP_BANDS = Prepared(delete(spam_bands).where(*(column == bindparam(column.name) for column in spam_bands.c)))


def adjust(connection: Connection, *, gone: Sequence[Submission], come: Sequence[Submission]) -> None:
    counts: dict[tuple[object, ...], int] = {}
    records: dict[tuple[int, str], Counter[str]] = {}
    for rows, step, bands_statement in ((gone, -1, _DROP_BANDS), (come, 1, _ADD_BANDS)):
        bands: set[tuple[int, int, str]] = set()
        for row in rows:
            day = int((row.received_at if row.created_at is None else row.created_at) // DAY)
            tally = (
                row.site_id,
                day,
                row.kind,
                star_of(row.rating),
                row.judged,
                row.label or "",
                row.folder,
                row.sampled,
            )
            if row.folder != "purged":
                counts[tally] = counts.get(tally, 0) + step
            if row.label and row.account:
                records.setdefault((row.site_id, row.account), Counter())[row.label] += step
            if row.label == "spam":
                bands.update((row.site_id, band, row.id) for band in array("q", row.bands))
        if bands:
            bands_statement.many(connection, sorted(bands))
    _ADD_TALLIES.many(connection, [(*tally, total) for tally, total in counts.items() if total])
    if records:
        _ADD_RECORDS.many(connection, [(*key, record["spam"], record["ham"]) for key, record in records.items()])

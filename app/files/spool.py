"""Records set aside on disk, to come back in time order. Memory holds a few numbers for each."""

import hashlib
import math
import os
from array import array
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO, Any

import numpy as np
import orjson
from numpy.typing import NDArray

from chaffwall.domain import FileRecord, Record

_BATCH_BYTES = 8_000_000
# Ids are made from these, so the list must never change: a file imported again would be stored twice.
_FACTS = (
    *("content", "kind", "title", "rating", "verified", "external_id", "target_id", "context", "author_id"),
    *("author_name", "author_email", "author_url", "user_role", "ip", "user_agent", "device_id", "honeypot", "profile"),
    *("id", "version", "created_at"),
)


def site_key(record: Record) -> int:
    """The same for all versions of a record that has an `external_id`, within this process."""
    return hash((record.judged_as, record.target_id, record.external_id))


class Spool:
    """`secret` keys the ids that are made from a record's fields, so that none gives away a blanked address."""

    def __init__(self, file: IO[bytes], secret: bytes) -> None:
        self._file, self._hash = file, hashlib.blake2b(key=secret, digest_size=8)
        self._ends, self._keys, self._versions = array("q", [0]), array("q"), array("i")
        self._times, self._labelled, self._digests = array("d"), bytearray(), bytearray()
        self._file_starts: list[int] = []
        self._texts = self._hash.copy()
        self.fields: set[str] = set()
        """Those that any row has, but for its label."""
        self._time = -math.inf
        self.edited_keys: set[int] = set()
        """Each `site_key` that different rows share. Known once `batches` has begun."""

    def __len__(self) -> int:
        return len(self._times)

    @property
    def digest(self) -> str:
        """Of what all its rows say, but for their labels."""
        return hashlib.blake2b(self._digests, digest_size=12).hexdigest()

    @property
    def digest_of_texts(self) -> str | None:
        return self._texts.hexdigest() if "content" in self.fields else None

    def begin_file(self) -> None:
        self._file_starts.append(len(self))

    def add(self, record: FileRecord) -> None:
        moment = record.created_at.timestamp() if record.created_at else None
        fields = record.__dict__ | {"created_at": moment}
        facts = orjson.dumps([fields[name] for name in _FACTS], option=orjson.OPT_SORT_KEYS)
        given = {name: value for name, value in fields.items() if value is not None}
        self._ends.append(self._ends[-1] + self._file.write(orjson.dumps(given)))
        digest = self._hash.copy()
        digest.update(facts.replace(b"\\r\\n", b"\\n"))  # saving a file on Windows does not make its rows new
        self._digests += digest.digest()
        self._texts.update(orjson.dumps((record.content or "").replace("\r\n", "\n")))
        self.fields |= given.keys() & _FACTS
        if moment is not None:  # a row without a date stays behind the one above it
            self._time = moment
        self._times.append(self._time)
        self._keys.append(site_key(record) if record.external_id else 0)
        self._versions.append(record.version or 0)
        self._labelled.append(record.label is not None)

    def batches(self, size: int) -> Iterator[list[FileRecord]]:
        """To be called once. Rows that repeat each other under one id come once; rows without an id get one."""
        self._file.flush()
        digests = np.frombuffer(self._digests, np.uint64)
        keys = np.frombuffer(self._keys, np.int64)
        for start, end in zip(self._file_starts, [*self._file_starts[1:], len(self)], strict=True):
            # Two equal rows without ids are two posts, and the same two when the file is imported again.
            digests[start:end] += _occurrences(digests[start:end]) * (keys[start:end] == 0)
        order = self._order(digests, keys)
        ends, descriptor = np.frombuffer(self._ends, np.int64), self._file.fileno()
        start = 0
        while len(rows := order[start : start + size]):
            rows = rows[: 1 + np.searchsorted((ends[rows + 1] - ends[rows]).cumsum(), _BATCH_BYTES)]
            start += len(rows)
            yield [
                _record(os.pread(descriptor, ends[row + 1] - ends[row], ends[row]), digest)
                for row, digest in zip(rows.tolist(), digests[rows].tolist(), strict=True)
            ]

    def _order(self, digests: NDArray[np.uint64], keys: NDArray[np.int64]) -> NDArray[np.intp]:
        # Of equal rows, the last with a label speaks.
        rows = np.lexsort((np.frombuffer(self._labelled, bool), digests))
        is_last = np.ones(len(rows), dtype=bool)
        is_last[:-1] = digests[rows[1:]] != digests[rows[:-1]]
        rows = np.sort(rows[is_last])
        times = np.frombuffer(self._times)
        rows_with_keys = rows[keys[rows] != 0]
        self.edited_keys = set(keys[rows_with_keys[_occurrences(keys[rows_with_keys]) > 0]].tolist())
        # An edit follows the version that it replaces, whatever their dates say.
        edited = rows_with_keys[np.isin(keys[rows_with_keys], list(self.edited_keys))]
        versions = np.frombuffer(self._versions, np.int32)
        by_version = edited[np.lexsort((times[edited], versions[edited], keys[edited]))]
        by_time = edited[np.lexsort((times[edited], keys[edited]))]
        source = np.arange(len(self))
        source[by_time] = by_version
        return source[rows[np.argsort(times[rows], kind="stable")]]


def _occurrences(values: NDArray[Any]) -> NDArray[np.uint64]:
    """How many times each value has come before."""
    order = np.argsort(values, kind="stable")
    ranked = values[order]
    counts = np.empty(len(values), np.uint64)
    counts[order] = np.arange(len(values)) - np.searchsorted(ranked, ranked)
    return counts


def _record(packed: bytes, digest: int) -> FileRecord:
    fields = orjson.loads(packed)
    if (moment := fields.get("created_at")) is not None:
        fields["created_at"] = datetime.fromtimestamp(moment, UTC)
    if "id" not in fields and ("external_id" not in fields or "version" in fields):
        # It starts as `new_id` would have then, so that the index on ids grows at one end.
        fields["id"] = f"{max(0, int((moment or 0) * 1000)) >> 16:08x}{digest:016x}"
    return FileRecord.model_validate(fields)

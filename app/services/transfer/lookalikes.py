"""Finds the stored submission that a file's row is, where their ids do not show it.

A comment that came through Akismet has no id of the site's, a spreadsheet often has none either, and an export may
leave out the page. Such a row is the same submission if it has the same text, and also the same id or else the same
page and author.
"""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from chaffwall.classifiers.durations import DAY
from chaffwall.domain import FileRecord
from chaffwall.services.verdicts.identity import MADE_UP_IDS, bare
from chaffwall.store.engine.database import Database
from chaffwall.store.submissions import browsing, search

_ROWS_COMPARED = 200_000  # the site's latest
_ROWS_A_READ = 1_000
_TRIES = 20


class _Stored(NamedTuple):
    id: str
    has_own_id: bool
    target_id: str | None
    created_at: float | None  # if the site sent it


class Lookalikes:
    """Each stored submission stands for one row. Those of the `misread` imports are known by their text alone."""

    def __init__(self, db: Database, site_id: int, misread: Collection[str]) -> None:
        self._db, self._site_id, self._misread = db, site_id, misread
        self.last_row = db.ask(search.extent, site_id).last
        self.taken: set[str] = set()

    def find(self, record: FileRecord) -> str | None:
        if record.version is not None or not (text := bare(record.content)):
            return None
        at, target = record.created_at.timestamp() if record.created_at else None, record.target_id
        for stored in self._free(text, record.external_id):
            if None in (target, stored.target_id) or target == stored.target_id:
                return self._take(stored)
        for stored in self._free(text, target, bare(record.author_name)):
            is_then = at is None or stored.created_at is None or abs(at - stored.created_at) < DAY  # zones differ
            if is_then and not (record.external_id and stored.has_own_id):
                return self._take(stored)
        return next(map(self._take, self._free(text)), None)

    def _take(self, stored: _Stored) -> str:
        self.taken.add(stored.id)
        return stored.id

    def _free(self, *key: str | None) -> list[_Stored]:
        """Oldest first."""
        found = self._by_key.get(hash(key), [])
        while found and found[-1].id in self.taken:
            found.pop()
        return [stored for stored in found[: -_TRIES - 1 : -1] if stored.id not in self.taken]

    @cached_property
    def _by_key(self) -> dict[int, list[_Stored]]:
        by_key: dict[int, list[_Stored]] = {}
        through = self.last_row
        for _ in range(_ROWS_COMPARED // _ROWS_A_READ):
            rows = self._db.ask(browsing.texts_through, self._site_id, through, _ROWS_A_READ)
            if not rows:
                break
            through = rows[-1].seq - 1
            for _, id_, content, external_id, target, name, created_at, received_at, import_id in rows:
                has_own_id = bool(external_id) and not external_id.startswith(MADE_UP_IDS)
                stored = _Stored(id_, has_own_id, target, None if created_at == received_at else created_at)
                text = bare(content)
                keys: list[tuple[str | None, ...]] = [(text, external_id)] if has_own_id else []
                keys += [(text, target, bare(name))] if target or name else []
                keys += [(text,)] if import_id in self._misread else []
                for key in keys:
                    by_key.setdefault(hash(key), []).append(stored)
        return by_key

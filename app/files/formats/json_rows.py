"""Rows of JSON: one a line, in an array, or in the array of a page such as {"data": [...]}."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import IO, Any

import orjson

from chaffwall.errors import Refusal
from chaffwall.files.columns import plan_for
from chaffwall.files.formats import commento
from chaffwall.files.remarks import Remark, Repair, Row, Skipped, place
from chaffwall.files.sources import BLOCK, MAX_ROW, STRAY, Source

_PAGE = re.compile(r'"(data|items|comments|reviews|results|records|rows|submissions|wp_comments)"\s*:\s*\[')
_KEY = re.compile(r'"(\w+)"\s*:')
_PHPMYADMIN = re.compile(r'\[\s*\{\s*"type"\s*:\s*"header"')
_SPREAD_OUT = re.compile(r"\{\s*\n")
_ARRAY = re.compile(r"\[")
_VALUE = re.compile(r"[^\s,\ufeff\x1a]")
# Takes what orjson refuses and exports contain: NaN, half a surrogate pair, a raw tab.
_LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda name: None if name == "NaN" else float(name))


def json_rows(source: Source, mapping: Mapping[str, str]) -> Iterator[Row | Remark]:
    head = source.head().lstrip()
    if commento.is_export(head):
        return commento.commento_rows(lambda name: _elements(source, _array_named(name)))
    page = _PAGE.search(head)
    if page and (head[0] == "{" or _PHPMYADMIN.match(head)):
        before = plan_for(_KEY.findall(head, 0, page.start()), mapping)
        if not before.columns.keys() & {"content", "author_id", "rating"}:
            return _elements(source, _array_named(page[1]))
    if head[0] == "[":
        return _elements(source, _ARRAY)
    return _elements(source, None) if _SPREAD_OUT.match(head) else _lines(source)


def _array_named(name: str) -> re.Pattern[str]:
    return re.compile(rf'"{name}"\s{{0,50}}:\s{{0,50}}\[')


def _lines(source: Source) -> Iterator[Row | Remark]:
    for line, text in enumerate(source.lines(), 1):
        if text.isspace():
            continue
        try:
            value = orjson.loads(text)
        except orjson.JSONDecodeError:
            if STRAY.search(text):
                text, cause = source.mend(text)
                yield Repair(source.name, line, cause)
            if not (text := text.strip().strip("\ufeff,")):
                continue
            try:
                value = _LENIENT.decode(text) if text.startswith("{") else None
            except (ValueError, RecursionError) as error:
                yield Skipped(source.name, line, _fault(error))
                continue
        if type(value) is not dict:
            yield Skipped(source.name, line, "expected a JSON object")
        elif line > 1 or not value.keys() <= {"version", "users", "posts"}:  # how a Remark42 backup starts
            yield line, value


def _fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg.removesuffix(' at').removesuffix(' starting')}"
    return "JSON that is nested too deeply, or a number that is too long"


def _elements(source: Source, opening: re.Pattern[str] | None) -> Iterator[Row | Remark]:
    """The values of each array that `opening` finds or, without it, values that simply follow each other."""
    with source.text() as text:
        window = _Window(source, text)
        while opening is None or window.seek(opening, past=True):
            while window.seek(_VALUE) and not (opening and window.next_is("]")):
                line = window.line
                value, repair = window.value()
                if repair:
                    yield Repair(source.name, line, repair)
                yield (line, value) if type(value) is dict else Skipped(source.name, line, "expected a JSON object")
            if opening is None:
                return
            if not window.next_is("]"):
                raise Refusal(f"{source.name} ends inside a JSON array: it was cut short. Export it again.")
            if opening is _ARRAY:
                window.seek(re.compile(r"\]"), past=True)
                if window.seek(_VALUE) and not window.next_is("["):
                    raise Refusal(f"{place(source.name, window.line)}: text follows the end of the JSON array.")


class _Window:
    """A view that slides over a long JSON text, and knows its line."""

    def __init__(self, source: Source, text: IO[str]) -> None:
        self._source, self._text = source, text
        self._buffer, self._at = "", 0
        self.line = 1

    def next_is(self, character: str) -> bool:
        return self._buffer.startswith(character, self._at)

    def seek(self, pattern: re.Pattern[str], *, past: bool = False) -> bool:
        while not (found := pattern.search(self._buffer, self._at)):
            self._move(max(self._at, len(self._buffer) - 200))
            if not self._grow():
                return False
        self._move(found.end() if past else found.start())
        return True

    def value(self) -> tuple[Any, str | None]:
        while True:
            try:
                value, end = _LENIENT.raw_decode(self._buffer, self._at)
            except (ValueError, RecursionError) as error:
                cut_off = isinstance(error, json.JSONDecodeError) and (
                    error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 20
                )
                if cut_off and len(self._buffer) - self._at > MAX_ROW:
                    raise self._source.row_too_long(self.line) from None
                line = self.line + self._buffer.count("\n", self._at, getattr(error, "pos", 0))
                if not (cut_off and self._grow()):
                    raise Refusal(f"{place(self._source.name, line)}: {_fault(error)}.") from None
            else:
                text = self._buffer[self._at : end]
                self._move(end)
                if not STRAY.search(text):
                    return value, None
                text, repair = self._source.mend(text)
                return _LENIENT.decode(text), repair

    def _move(self, to: int) -> None:
        self.line += self._buffer.count("\n", self._at, to)
        self._at = to

    def _grow(self) -> bool:
        more = self._text.read(max(BLOCK, len(self._buffer) - self._at))
        self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

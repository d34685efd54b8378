"""Dates as exports and spreadsheets spell them."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Literal, TypeAlias

from dateutil import parser

from chaffwall.classifiers.durations import DAY
from chaffwall.errors import Refusal
from chaffwall.files import advice
from chaffwall.files.remarks import quoted

DateOrder: TypeAlias = Literal["dmy", "mdy"]

_LONGEST = 100  # characters
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"(\d{4})[./年] ?(\d\d?)[./月] ?(\d\d?)[.日]?")
_SPREADSHEET_TIME = re.compile(r"(\d{4}-\d\d-\d\d),? (0?\d|1[0-2])(:\d\d(?::\d\d)?) ?([AP]M)?", re.IGNORECASE)
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)| \([A-Za-z ]+\)$")  # dateutil reads GMT+2 as POSIX does, as -02:00
_EPOCH, _SPREADSHEET_EPOCH = datetime(1970, 1, 1, tzinfo=UTC), datetime(1899, 12, 30, tzinfo=UTC)
_ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
# dateutil fills in what a text leaves out. A whole date is the same under any two defaults.
_DEFAULTS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))


class DateReader:
    """Decides between day/month and month/day once for a file, from all of its dates if need be."""

    def __init__(self, order: DateOrder | None, all_dates: Callable[[], Iterable[object]]) -> None:
        self._order = order
        self._all_dates = all_dates
        self._moment = lru_cache(maxsize=4096)(self._parse)  # a day without a time comes again and again

    def __call__(self, value: object) -> datetime | None:
        if isinstance(value, datetime):
            return value
        if isinstance(value, date):
            return datetime.combine(value, time(), UTC)
        text = str(value).strip()
        if text == "0" or text.startswith("0000-00-00"):
            return None
        if len(text) < _LONGEST and (moment := self._moment(text)):
            return moment
        known = f" in {self._order} order" if self._order and _DAY_AND_MONTH.search(text) else ""
        raise ValueError(f"{quoted(text)} is not a whole date{known}; write it as 2024-12-31 23:59:00+01:00")

    def _parse(self, text: str) -> datetime | None:
        try:
            return _from_number(text) if _NUMBER.fullmatch(text) else self._from_text(text)
        except (ValueError, ArithmeticError):
            return None

    def _from_text(self, text: str) -> datetime:
        if found := _YEAR_FIRST.match(text):
            text = f"{found[1]}-{found[2]:0>2}-{found[3]:0>2}{text[found.end() :]}"
        elif found := _DAY_AND_MONTH.search(text):
            day, month = found[1], found[3]
            if int(day) != int(month) and self._settle(found) == "mdy":
                day, month = month, day
            year = found[4] if len(found[4]) == 4 else ("20" if found[4] < "70" else "19") + found[4]
            text = f"{year}-{month:0>2}-{day:0>2} {text[: found.start()]}{text[found.end() :]}"
            date(int(year), int(month), int(day))  # dateutil would swap an impossible month with the day
        text = " ".join(text.split()).removesuffix(" UTC")
        if found := _SPREADSHEET_TIME.fullmatch(text):  # common, and dateutil takes twenty times as long
            hour = int(found[2]) % 12 + 12 * (found[4].upper() == "PM") if found[4] else int(found[2])
            text = f"{found[1]} {hour:02}{found[3]}"
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        text = _NAMED_OFFSET.sub("", text)
        first, second = (parser.parse(text, default=default, tzinfos=_offset) for default in _DEFAULTS)
        if first != second:
            raise ValueError(text)
        return first

    def _settle(self, found: re.Match[str]) -> DateOrder:
        if self._order is None:
            others = (_DAY_AND_MONTH.search(str(value)[:_LONGEST]) for value in self._all_dates())
            self._order = _order_shown(found) or next(filter(None, map(_order_shown, others)), None)
        if self._order is None:
            if found[2] != ".":  # nobody writes month.day.year
                raise Refusal(
                    f"{quoted(found[0])} may be day/month or month/day, and no date in the file says which. "
                    f"{advice.GIVE_DATE_ORDER}."
                )
            self._order = "dmy"
        return self._order


def _order_shown(found: re.Match[str] | None) -> DateOrder | None:
    if found is None or (int(found[1]) > 12) == (int(found[3]) > 12):
        return None
    return "dmy" if int(found[1]) > 12 else "mdy"


def _offset(name: str | None, seconds: int | None) -> int:
    if seconds is None and name is not None and name not in _ZONES:
        raise ValueError(name)  # CST and IST each name several zones
    return _ZONES.get(name or "UTC", 0) * 3600 if seconds is None else seconds


def _from_number(text: str) -> datetime:
    number = float(text.replace(",", "."))
    digits = len(str(int(number)))
    if digits == 5:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * DAY))
    if digits in (8, 14):
        return datetime.strptime(f"{int(number):0<14}+0000", "%Y%m%d%H%M%S%z")
    if digits in (9, 10):
        return _EPOCH + timedelta(seconds=number)
    if digits in (12, 13):
        return _EPOCH + timedelta(milliseconds=number)
    raise ValueError(text)

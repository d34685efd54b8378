"""Logs as JSON lines on standard error, with no key and nothing that a user wrote.

An exception's message often quotes the value that caused it, so only its type and frames are logged.
"""

import json
import logging
import re
import sys
import threading
import traceback
from collections.abc import Iterator
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_REPEAT_SECONDS = 5
_MESSAGES_REMEMBERED = 200
_FRAMES = 40
_CAREFUL_LOGGERS = ("chaffwall.", "uvicorn.")  # others may quote a callback's arguments or a piece of a request
_BEFORE_ANY_VALUE = re.compile(r"[^\n(<\[{'\"]*")


def configure(level: str) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonLines())
    handler.addFilter(_Repeats())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for name in ("chaffwall", "uvicorn.error"):
        logging.getLogger(name).setLevel(level.upper())
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # a full disk takes the log with it, but not the service
    threading.excepthook = lambda failed: logging.getLogger(__name__).error(
        "A thread failed", exc_info=failed.exc_value
    )


class JsonLines(logging.Formatter):
    """Further fields come from `extra={"fields": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": _message(record).strip(),
        }
        if request := request_id.get():
            line["request_id"] = request
        line |= getattr(record, "fields", {})
        if record.exc_info and record.exc_info[1]:
            line["exception"] = [_describe(error) for error in _causes(record.exc_info[1])]
        return json.dumps(line)


def _message(record: logging.LogRecord) -> str:
    if record.name.startswith(_CAREFUL_LOGGERS):
        return record.getMessage()
    opening = _BEFORE_ANY_VALUE.match(str(record.msg))
    return opening[0] if opening else ""


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(5):
        if error is None:
            return
        yield error
        error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error.__context__


def _describe(error: BaseException) -> dict[str, object]:
    frames = [
        f"{frame.f_globals.get('__name__')}:{line} {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    described: dict[str, object] = {"type": type(error).__name__, "frames": frames[-_FRAMES:]}
    for code in ("errno", "sqlstate", "sqlite_errorname"):
        if value := getattr(error, code, None):
            described[code] = value
    return described


class _Repeats(logging.Filter):
    """An outage fails thousands of requests a second, and one line says as much as all of them."""

    def __init__(self) -> None:
        self._last_said: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING or record.exc_info:
            return True
        message = record.getMessage()
        if record.created - self._last_said.get(message, 0) < _REPEAT_SECONDS:
            return False
        if len(self._last_said) >= _MESSAGES_REMEMBERED:
            self._last_said.clear()
        self._last_said[message] = record.created
        return True

"""What reading a file has to say besides its records."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from chaffwall.errors import Refusal


@dataclass(frozen=True, slots=True)
class Remark:
    """Something that the owner should know about a file. Line 0 stands for all of it."""

    file: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{place(self.file, self.line)}: {self.cause}"


class Skipped(Remark):
    """A row that gave no record."""


class Repair(Remark):
    """Damage that was mended, so that the row could be read."""


class Unrecognised(Refusal):
    """A file, or a part of an archive or a workbook, that holds no comments or reviews that we can see."""


class NoText(Unrecognised):
    """A table none of whose columns is known to hold the text."""

    def __init__(self, message: str, columns: list[str]) -> None:
        super().__init__(message)
        self.columns = columns


Row: TypeAlias = tuple[int, dict[str, Any]]
"""The line where a row starts, and its values under the file's own column names."""


def place(file: str, line: int) -> str:
    return f"{file}, line {line}" if line else file


def quoted(value: object) -> str:
    """A value from a file, short enough for a message."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:40] + "…")

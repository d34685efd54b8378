"""How to read a file, where the file itself does not show it."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class FileOptions:
    """The options of `read_records`."""

    mapping: dict[str, str] = field(default_factory=dict)
    date_order: Literal["dmy", "mdy"] | None = None
    spam_values: list[str] = field(default_factory=list)
    encoding: str | None = None

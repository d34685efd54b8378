"""How to read a file, where the file itself does not show it."""

import codecs
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches

from chaffwall.domain import FileRecord
from chaffwall.errors import Refusal
from chaffwall.files.dates import DateOrder
from chaffwall.files.remarks import quoted


@dataclass(frozen=True)
class FileOptions:
    mapping: dict[str, str] = field(default_factory=dict)  # from field to column; an empty one leaves the field out
    date_order: DateOrder | None = None
    spam_values: list[str] = field(default_factory=list)
    encoding: str | None = None

    def __post_init__(self) -> None:
        for name in self.mapping:
            if name not in FileRecord.model_fields and not name.startswith("profile."):
                close = get_close_matches(name, FileRecord.model_fields, n=1)
                hint = f"Did you mean {close[0]}?" if close else f"Fields: {', '.join(FileRecord.model_fields)}."
                raise Refusal(f"--map takes FIELD=COLUMN, and {quoted(name)} is not a field. {hint}")
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except (LookupError, ValueError):
            raise Refusal(
                f"--encoding {quoted(self.encoding)} is not an encoding. Try utf-8, utf-16 or cp1252."
            ) from None


def parse_pairs(pairs: Iterable[str]) -> dict[str, str]:
    mapping = {}
    for pair in pairs:
        field, equals, column = pair.partition("=")
        if not equals:
            raise Refusal(f"--map takes FIELD=COLUMN, such as content=Message, and {quoted(pair)} has no equals sign.")
        mapping[field.strip()] = column.strip()
    return mapping

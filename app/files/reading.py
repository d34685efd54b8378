"""Any file that a site has, as records. The format is told from the content, never from the name."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TypeAlias

from chaffwall.classifiers.item import Progress, no_progress
from chaffwall.domain import FileRecord
from chaffwall.errors import Refusal
from chaffwall.files import advice
from chaffwall.files.formats.csv_rows import csv_rows
from chaffwall.files.formats.isso import isso_rows
from chaffwall.files.formats.json_rows import json_rows
from chaffwall.files.formats.workbooks import workbook_rows
from chaffwall.files.formats.xml_rows import xml_rows
from chaffwall.files.options import FileOptions
from chaffwall.files.records import RecordReader
from chaffwall.files.remarks import Remark, Row, Unrecognised
from chaffwall.files.sources import BLOCK, DAMAGE, MAX_UNPACKED, STRAY, Source, Unpacker

_Parser: TypeAlias = Callable[[Source, Mapping[str, str]], Iterator[Row | Remark]]
_JSON = re.compile(r'\{|\[\s*[\[\]{"\d]|[^\n",;\t]*\n\s*\{"')  # also under one broken line; [Name] is a header
_XML_AFTER_WARNINGS = re.compile(r"\A(?:PHP )?(?:Warning|Notice|Deprecated):.*?<\?xml ", re.DOTALL)
_UNPACK = "an archive of a kind that is not read. Unpack it, or pack it as ZIP."
_OTHER_FILES = {
    b"%PDF-": "a PDF, which has no rows to read. Export the comments as CSV, XLSX, JSON or XML.",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook, or has a password. Save it as XLSX or CSV.",
    **dict.fromkeys((b"\x89PNG", b"\xff\xd8\xff", b"GIF89a"), "a picture, which has no rows to read."),
    **dict.fromkeys((b"Rar!\x1a", b"7z\xbc\xaf", b"\xfd7zXZ", b"BZh91AY"), _UNPACK),
}


def read_records(
    path: Path, options: FileOptions, *, name: str = "", max_bytes: int = MAX_UNPACKED, progress: Progress = no_progress
) -> Iterator[FileRecord | Remark]:
    """Each record in file order, among remarks: a `Skipped` row, a `Repair`, or advice on the whole file.

    `name` stands for the path in messages.
    A `Refusal` can follow records, so whoever stores them reads to the end first.
    """
    name, encoding = name or path.name, options.encoding
    unrecognised: list[Unrecognised] = []
    read_one = False
    try:
        for source in Unpacker(encoding, max_bytes).sources(path, name):
            try:
                parser = parser_for(source)
                reader = RecordReader(source.name, partial(parser, source, options.mapping), options)
                for count, entry in enumerate(reader.records(typed=parser is json_rows)):
                    if not count % 2048:
                        progress(f"Reading {name}", source.position(), source.size)
                    yield entry
                read_one = True
                if not encoding and not source.encoding.casefold().startswith(("utf", "ascii")):
                    yield Remark(
                        source.name, 0, f"read as {source.encoding}; if letters look wrong, {advice.GIVE_ENCODING}"
                    )
            except Unrecognised as refusal:  # an archive may hold a read-me beside its data
                unrecognised.append(refusal)
    except FileNotFoundError:
        raise Refusal(f"{path} does not exist.") from None
    except DAMAGE as error:
        raise Refusal(f"{name} cannot be read: {getattr(error, 'strerror', None) or error}.") from None
    if not read_one:
        raise unrecognised[0] if unrecognised else Refusal(f"{name} is empty.")
    yield from (Remark(name, 0, f"left out: {refusal}") for refusal in unrecognised)


def parser_for(source: Source) -> _Parser:
    if source.magic.startswith(b"PK\x03\x04"):
        return workbook_rows
    if source.magic == b"SQLite format 3\0":
        return isso_rows
    if what := next((what for magic, what in _OTHER_FILES.items() if source.magic.startswith(magic)), None):
        raise Unrecognised(f"{source.name} is {what}")
    head = source.head().lstrip()
    if not head and source.size <= BLOCK:
        return lambda source, mapping: iter([Remark(source.name, 0, "the file is empty")])
    if head[257:262] == "ustar":
        raise Unrecognised(f"{source.name} is {_UNPACK}")
    if len(STRAY.findall(head)) > 20 + len(head) // 10:
        raise Unrecognised(f"{source.name} is not text, XLSX, gzip or ZIP. If it is text, {advice.GIVE_ENCODING}.")
    if _JSON.match(head):
        return json_rows
    # PHP prints its warnings above an export's first line.
    return xml_rows if head.startswith("<") or _XML_AFTER_WARNINGS.search(head) else csv_rows

"""The files inside what was given: unpacked as they are read, and within limits."""

import gzip
import io
import lzma
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeAlias

import chardet

from chaffwall.errors import Refusal, TooLarge
from chaffwall.files import advice
from chaffwall.files.remarks import place
from chaffwall.scratch import scratch_folder

MAX_UNPACKED = 16 * 2**30
MAX_ROW = 4_000_000  # characters; the largest valid record fits even when JSON escapes every one of them
MAX_MEMBERS = 2_000
# Text packs to a tenth or so. An archive that is both large and far denser was made to exhaust its reader.
MAX_RATIO, ANY_RATIO_UP_TO = 200, 256 * 2**20
MAX_WRAPPINGS = 3
BLOCK = 2**16

# Characters that XML forbids, and bytes that did not decode.
STRAY = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError, UnicodeError)

Opener: TypeAlias = Callable[[], Any]


@dataclass(slots=True)
class Source:
    """One file, which can be opened any number of times."""

    name: str
    open: Opener
    size: int
    magic: bytes
    encoding: str
    position: Callable[[], int] = int

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        with self.open() as raw:
            self.position = lambda: self.size if raw.closed else raw.tell()
            with io.TextIOWrapper(raw, self.encoding, errors="surrogateescape", newline="") as text:
                yield text

    def head(self) -> str:
        with self.text() as text:
            return text.read(BLOCK).lstrip("\ufeff")

    def lines(self) -> Iterator[str]:
        with self.text() as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_ROW + 1), ""), 1):
                if len(line) > MAX_ROW:
                    raise self.row_too_long(number)
                yield line.lstrip("\ufeff") if number == 1 else line

    def row_too_long(self, line: int) -> TooLarge:
        return TooLarge(f"{place(self.name, line)}: one row may hold up to {MAX_ROW:,} characters.")

    def mend(self, text: str) -> tuple[str, str]:
        """Text without its stray characters, and what to tell the owner."""
        mended = STRAY.sub(lambda stray: "\ufffd" if "\ud800" <= stray[0] <= "\udfff" else "", text)
        if mended.count("\ufffd") > text.count("\ufffd"):
            return mended, f"replaced bytes that are not {self.encoding}; if letters look wrong, {advice.GIVE_ENCODING}"
        return mended, "removed control characters"


@contextmanager
def on_disk(open_bytes: Opener) -> Iterator[Path]:
    """A copy for readers that seek."""
    with scratch_folder() as folder:
        path = folder / "copy"
        with open_bytes() as raw, path.open("wb") as copy:
            shutil.copyfileobj(raw, copy)
        yield path


class Unpacker:
    """Finds the sources in one file. Each is read through once, so that damage and excess show before any record."""

    def __init__(self, encoding: str | None, max_bytes: int) -> None:
        self._encoding = encoding
        self._limit = max_bytes
        self._unpacked = 0

    def sources(self, path: Path, name: str) -> Iterator[Source]:
        if not path.is_file():  # a pipe can be read only once
            with on_disk(partial(path.open, "rb")) as copy:
                yield from self.sources(copy, name)
            return
        self._limit = min(self._limit, max(ANY_RATIO_UP_TO, MAX_RATIO * path.stat().st_size))
        yield from self._unwrap(name, partial(path.open, "rb"), 0)

    def _unwrap(self, name: str, open_bytes: Opener, wrappings: int) -> Iterator[Source]:
        if wrappings > MAX_WRAPPINGS:
            raise Refusal(f"{name} is packed more than {MAX_WRAPPINGS} times over. Unpack it first.")
        with open_bytes() as raw:
            magic = raw.read(16)
        if magic.startswith(b"\x1f\x8b"):
            yield from self._unwrap(name, partial(_gunzip, open_bytes), wrappings + 1)
        elif not magic.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            yield self._measure(name, open_bytes, magic)
        elif wrappings:
            self._measure(name, open_bytes, magic)
            with on_disk(open_bytes) as copy:
                yield from self._unzip(name, partial(copy.open, "rb"), wrappings)
        else:
            yield from self._unzip(name, open_bytes, wrappings)

    def _unzip(self, name: str, open_bytes: Opener, wrappings: int) -> Iterator[Source]:
        with open_bytes() as raw, zipfile.ZipFile(raw) as archive:
            members = sorted(archive.infolist(), key=lambda member: member.filename)
            if len(members) > MAX_MEMBERS:
                raise TooLarge(f"{name} holds more than {MAX_MEMBERS:,} files.")
            if any(member.flag_bits & 1 for member in members):
                raise Refusal(f"{name} has a password. Unpack it first.")
            # Python unpacks the other methods a whole block at a time, however large it turns out.
            if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
                raise Refusal(f"{name} is not packed with ZIP's usual method, Deflate. Unpack it first.")
            size = sum(member.file_size for member in members)
            self._check(name, self._unpacked + size)
            if "xl/workbook.xml" in archive.namelist():
                self._unpacked += size
                yield Source(name, open_bytes, size, b"PK\x03\x04", "utf-8")
                return
            for member in members:
                hidden = any(part.startswith((".", "__MACOSX")) for part in Path(member.filename).parts)
                if member.file_size and not hidden:
                    yield from self._unwrap(f"{name}/{member.filename}", partial(archive.open, member), wrappings + 1)

    def _measure(self, name: str, open_bytes: Opener, magic: bytes) -> Source:
        size, sample, telling = 0, b"", 0
        with open_bytes() as raw:
            while block := raw.read(BLOCK):
                # The first letter that tells encodings apart may come far into the file.
                if telling == 1 or not (telling or block.isascii()):
                    sample, telling = (sample if telling else b"") + block, telling + 1
                sample = sample or block
                size += len(block)
                self._check(name, self._unpacked + size)
        self._unpacked += size
        encoding = self._encoding or chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
        return Source(name, open_bytes, size, magic, encoding or "utf-8")

    def _check(self, name: str, size: int) -> None:
        if size > self._limit:
            raise TooLarge(f"{name} unpacks to more than {self._limit // 2**20:,} MB. Unpack it, or split it.")


@contextmanager
def _gunzip(open_bytes: Opener) -> Iterator[gzip.GzipFile]:
    with open_bytes() as raw, gzip.GzipFile(fileobj=raw, mode="rb") as unpacked:
        yield unpacked

"""Rows of WordPress and Disqus XML, which is often not well-formed. No DTD is read, so no entity expands."""

import re
from collections.abc import Iterator, Mapping, Sequence
from html.entities import html5
from xml.parsers import expat

from chaffwall.errors import Refusal
from chaffwall.files.formats.blog_exports import Disqus, Slot, WordPress
from chaffwall.files.remarks import Remark, Repair, Row, Skipped, Unrecognised, place
from chaffwall.files.sources import BLOCK, MAX_ROW, STRAY, Source

MAX_DEPTH = 100

_ROOT = re.compile(r"<(?:\w{1,20}:)?(rss|disqus)[\s>]")
_STRUCTURE = re.compile(r"<!\[CDATA\[|\]\]>|<!--|-->|<(?:\w{1,20}:)?(item|post_id|comment|post)(?=[\s>])")
_CLOSERS = {"<![CDATA[": "]]>", "<!--": "-->"}
_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(?:#(\d{1,7});|#x([0-9a-fA-F]{1,6});|(\w{1,32};))?")


def xml_rows(source: Source, mapping: Mapping[str, str]) -> Iterator[Row | Remark]:
    head = source.head()
    root = _ROOT.search(head)
    if root is None or (root[1] == "rss" and not re.search(r"wordpress\.org/export|<wp:", head)):
        raise Unrecognised(f"{source.name} is XML or HTML, but not an export of WordPress or Disqus.")
    if "<!ENTITY" in head[: root.start()]:
        raise Refusal(f"{source.name} declares XML entities, which no export does.")
    format_ = WordPress() if root[1] == "rss" else Disqus()
    parser: _Parser | None = _Parser(source, format_, (), 1 + head.count("\n", 0, root.start()))
    for piece in _pieces(source, root.start()):
        if isinstance(piece, Remark):
            yield piece
            continue
        line, element, text = piece
        if parser is None and element in format_.ancestors:
            parser = _Parser(source, format_, format_.ancestors[element], line)
        if parser is not None:
            fault = parser.feed(text)
            yield from parser.rows
            parser.rows.clear()
            if parser.finished:  # whatever a plugin printed after the end, unless it is another export
                parser = None
            elif fault:
                yield fault
                parser = None
    if parser is not None:
        raise Refusal(f"{place(source.name, parser.line)}: the file was cut short here. Export it again.")


def _pieces(source: Source, start: int) -> Iterator[tuple[int, str, str] | Remark]:
    """Mended text with its line, cut before each element that may be a record, and then with that element's name."""
    line, closer = 1 + source.head().count("\n", 0, start), None
    for block in _blocks(source, start):
        at, element = 0, ""
        for mark in (*_STRUCTURE.finditer(block), None):
            if mark and (mark[0] != closer if closer else not (mark[1] or mark[0] in _CLOSERS)):
                continue
            cut = len(block) if mark is None else mark.end() if closer else mark.start()
            text, at = block[at:cut], cut
            if stray := STRAY.search(text):
                yield Repair(source.name, line + text.count("\n", 0, stray.start()), source.mend(text)[1])
                text = source.mend(text)[0]
            if not closer and (bare := next((m for m in _AMPERSAND.finditer(text) if _escape(m) != m[0]), None)):
                yield Repair(
                    source.name, line + text.count("\n", 0, bare.start()), "mended an & that XML does not allow"
                )
                text = _AMPERSAND.sub(_escape, text)
            yield line, element, text
            line += text.count("\n")
            if mark:
                element, closer = mark[1] or "", _CLOSERS.get(mark[0])


def _blocks(source: Source, start: int) -> Iterator[str]:
    """Blocks that do not end inside a tag's name, a reference or a CDATA mark."""
    with source.text() as text:
        rest = text.read(BLOCK).lstrip("\ufeff")[start:]
        while more := text.read(BLOCK):
            block = rest + more
            cut = max(map(block.rfind, ">\n ")) + 1 or len(block)
            yield block[:cut]
            rest = block[cut:]
        yield rest


def _escape(reference: re.Match[str]) -> str:
    decimal, hexadecimal, name = reference.groups()
    if decimal or hexadecimal:
        code = int(decimal) if decimal else int(hexadecimal, 16)
        return "" if code > 0x10FFFF or STRAY.match(chr(code)) else reference[0]
    if name in html5:
        return "".join(f"&#{ord(character)};" for character in html5[name])
    return "&amp;" + (name or "")


class _Parser:
    """Expat without namespaces: exports use prefixes that they never declare."""

    def __init__(self, source: Source, format_: WordPress | Disqus, ancestors: Sequence[str], line: int) -> None:
        self._source, self._format, self._first_line = source, format_, line
        self._path = list(ancestors)
        self._text: list[str] = []
        self._wanted_at = 0  # the depth of the element whose text is being kept
        self._slot: Slot = {}, ""
        self._fed = self._kept = 0
        self.rows: list[Row] = []
        self.finished = False
        self._expat = expat.ParserCreate()
        self._expat.buffer_text = True
        self._expat.Parse("".join(f"<{name}>" for name in ancestors))
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end

    @property
    def line(self) -> int:
        return self._first_line + self._expat.CurrentLineNumber - 1

    def feed(self, text: str) -> Skipped | None:
        try:
            self._expat.Parse(text)
        except expat.ExpatError as error:
            cause = f"broken XML ({expat.ErrorString(error.code)}); any comment that it is part of is left out"
            return Skipped(self._source.name, self.line, cause)
        self._fed += len(text)
        if self._fed - self._expat.CurrentByteIndex > MAX_ROW:  # one endless tag
            raise self._source.row_too_long(self.line)
        return None

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._path.append(name.rpartition(":")[2])
        if len(self._path) > MAX_DEPTH:
            raise Refusal(f"{place(self._source.name, self.line)}: XML is nested more than {MAX_DEPTH} deep.")
        if self._wanted_at:  # HTML that was not escaped is part of the text
            self._keep("<" + " ".join([name, *(f'{key}="{value}"' for key, value in attributes.items())]) + ">")
        elif slot := self._format.start(self._path, attributes, self.line):
            self._slot, self._wanted_at = slot, len(self._path)
            self._expat.CharacterDataHandler = self._keep

    def _keep(self, text: str) -> None:
        self._text.append(text)
        self._kept += len(text)
        if self._kept > MAX_ROW:
            raise self._source.row_too_long(self.line)

    def _end(self, name: str) -> None:
        if 0 < self._wanted_at < len(self._path):
            self._keep(f"</{name}>")
        else:
            if self._wanted_at:
                self._slot[0][self._slot[1]] = "".join(self._text).strip()
            if row := self._format.end(self._path):
                self.rows.append(row)
            self._text.clear()
            self._wanted_at = self._kept = 0
            self._expat.CharacterDataHandler = None
        self._path.pop()
        self.finished = not self._path

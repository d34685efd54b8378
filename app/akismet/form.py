"""A request's fields. Only those that are asked for are ever decoded."""

import codecs
from functools import lru_cache
from urllib.parse import unquote_to_bytes

from chaffwall.domain import MAX_ID
from chaffwall.errors import Refusal

MAX_FIELDS = 5_000  # PHP passes on at most 1,000 of a visitor's
_BYTES_A_CHARACTER = 12  # four, percent-encoded
_ASCII = "a.b \\u0041 +AGE- ~{"
# From the WHATWG Encoding Standard: a page that declares one of these gets its forms in the larger set.
_AS_BROWSERS_READ = {
    **{"ascii": "cp1252", "iso8859-1": "cp1252", "iso8859-9": "cp1254", "iso8859-11": "cp874", "tis-620": "cp874"},
    **{"gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949", "shift_jis": "cp932"},
}


class Form:
    def __init__(self, encoded: bytes) -> None:
        self._pairs = encoded.split(b"&", MAX_FIELDS)
        if len(self._pairs) > MAX_FIELDS:
            raise Refusal(f"A request may have {MAX_FIELDS:,} fields.")
        self._values = {(parts := pair.partition(b"="))[0]: parts[2] for pair in self._pairs}
        self._encoded = encoded
        self._charset = "utf-8"
        if named := self.text(b"blog_charset", 40) or self.text(b"charset", 40):
            self._charset = _usable_charset(named)

    def __contains__(self, name: bytes) -> bool:
        return name in self._values

    def text(self, name: bytes, limit: int = MAX_ID) -> str:
        """Cut to `limit` characters. Empty if the field is missing."""
        value = self._values.get(name)
        return self._decoded(value, limit) if value else ""

    def flag(self, name: bytes) -> bool:
        """Some clients send `false` on every real request."""
        return name in self._values and self._values[name].lower() in (b"1", b"true")

    def texts(self, prefix: bytes, limit: int) -> list[str]:
        """Every field whose name begins so."""
        pairs = (pair.partition(b"=") for pair in (self._pairs if prefix in self._encoded else ()))
        return [self._decoded(value, limit) for name, _, value in pairs if value and name.startswith(prefix)]

    def _decoded(self, value: bytes, limit: int) -> str:
        value = value[: limit * _BYTES_A_CHARACTER].replace(b"+", b" ")
        text = (unquote_to_bytes(value) if b"%" in value else value).decode(self._charset, "replace")
        return text.replace("\0", "")[:limit]


@lru_cache(maxsize=64)
def _usable_charset(name: str) -> str:
    """UTF-8 for a name that is unknown, or whose codec would garble a form's ASCII, as `utf-16` and `punycode` do."""
    try:
        name = _AS_BROWSERS_READ.get(codecs.lookup(name).name, name)
        return name if _ASCII.encode().decode(name, "replace") == _ASCII else "utf-8"
    except (LookupError, ValueError):
        return "utf-8"

"""Addresses in a text: written out, bare, or broken up to slip past a filter."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Literal, NamedTuple, TypeAlias

from publicsuffixlist import PublicSuffixList

from chaffwall.classifiers.text.disguises.letters import plain_letters
from chaffwall.classifiers.text.halving import halves
from chaffwall.classifiers.text.markup import Markup

Style: TypeAlias = Markup | Literal["written", "bare", "broken"]

_ADDRESS = re.compile(
    r"(?:[a-z]{3,5}:[/\\]*+|//)?(?:[^/\\?#\s]*@)?(?P<host>[\w.%-]{1,253}+|\[[0-9a-f:.]+\])(?::\d*)?(?P<path>[/\\?#].*)?",
    re.IGNORECASE | re.DOTALL,
)
_SCHEME = re.compile(r"(?:mailto|javascript|tel|data):|[#.?]|/(?!/)", re.IGNORECASE)
_URL_CHARACTERS = r"""[^\s<>"\[\]{}|`\u2018-\u201f\u3000-\u303f\uff01-\uff0c\uff1a-\uff1f]"""
_WRITTEN = re.compile(rf"[hHwW](?i:(?<=h)(?:tt|xx)ps?://|(?<=w)(?<![a-z0-9.@]w)ww\.){_URL_CHARACTERS}++")
_UNSPACED_TAIL = re.compile(r"(?<=[a-z0-9])[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af].*")
_LONGEST = 2_000
_TRAILING = ".,;:!?'*)\\"
# Endings that are not also file extensions or everyday words; any other counts once a path follows it.
_SURE_ENDINGS = "com|org|net|ru|xyz|biz|cn|tk"
_ENDINGS = (
    f"{_SURE_ENDINGS}|info|io|co|uk|de|fr|nl|br|jp|kr|eu|ua|vn|tr|au|ca|cz|ch|tv|gov|edu|dev|icu|vip|top|site|online"
    "|shop|store|club|casino|bet|ly|gg|pw|su|example"
)
_NAME = r"(?<![a-z0-9@./\\_-])(?P<name>(?:[a-z0-9-]{1,63}+\.){0,4}[a-z0-9-]{1,63}+)"
_PATH = r"(?P<path>/[!#-;=?-Z_a-z~]*+)"
_BARE = re.compile(
    rf"{_NAME}\.(?P<ending>(?:{_ENDINGS})(?![a-z0-9(@_-]|\.[a-z])|(?!js|ts|cs|py|md|rs|rb|sh|so)[a-z]{{2}}(?=/\w))"
    rf"{_PATH}?",
    re.IGNORECASE,
)
_DOT = r"(?:dot|punto|ponto|точка|点)"
_BROKEN = re.compile(
    rf"(?:h\w\wps? ?: ?/ ?/ ?)?(?:www ?[. ] ?)?{_NAME}"
    rf"(?: ?[(\[{{] ?(?:\.|{_DOT}) ?[)\]}}] ?(?P<ending>[a-z]{{2,12}})"
    rf"|(?: {_DOT} |点| \. )(?P<spoken>{_ENDINGS}|me)"
    rf"|(?: \.|\. )(?P<sure>(?-i:com|org|ru|xyz|biz)))(?![a-z0-9'-]){_PATH}?",
    re.IGNORECASE,
)
# These start with a literal, which makes them ten times quicker to rule out than the patterns above.
_BARE_HINT = re.compile(rf"\.(?=[a-zC])(?<!asp\.)(?:(?:{_ENDINGS}|COM|Com)(?![a-z])|[a-z]{{2}}/)")
_BROKEN_HINT = re.compile(r"\.(?:[)\]}](?<=[(\[{]..)| [)\]}]|(?<= \.)[ corxb]| (?:com|org|ru|xyz|biz)\b)")
_NOT_NAMES = frozenset({"asp", "vb", "ado", "system", "java", "the", "a", "of", "in", "and", "or", "to", "for", "my"})


class Link(NamedTuple):
    url: str
    host: str  # in lower case, without "www."
    domain: str  # what its owner registered: a.blogspot.com, example.co.uk
    path: str = ""  # with the query
    text: str = ""  # the words that it hides behind
    style: Style = "written"
    is_last: bool = False
    is_hidden: bool = False


def parse_link(url: str, text: str = "", style: Style = "written", *, is_last: bool = False) -> Link | None:
    """`None` unless the address names a host on another machine, as a browser would read it."""
    url = url.strip()[:_LONGEST]
    address = None if _SCHEME.match(url) else _ADDRESS.fullmatch(url if url.isascii() else _visible(url))
    if address is None:
        return None
    host = address["host"].lower().strip(".").removeprefix("www.")
    if "." not in host and ":" not in host:
        return None
    return Link(url, host, _domain(host), (address["path"] or "").rstrip("/"), text, style, is_last)


def take_written_links(text: str, links: list[Link]) -> str:
    """Move addresses that start with a scheme or "www." from the text to `links`."""
    if not (("/" in text and "://" in text) or "ww." in text or "WW." in text):
        return text

    def take(match: re.Match[str]) -> str:
        url = match[0] if match[0].isascii() else _UNSPACED_TAIL.sub("", match[0])
        url = url.rstrip(_TRAILING)
        link = parse_link(url, is_last=len(text) - match.end() < 4)
        if link is None:
            return match[0]
        links.append(link)
        return " " + match[0][len(url) :]

    return _WRITTEN.sub(take, text)


def take_hidden_links(text: str, links: list[Link]) -> str:
    """Move addresses such as "example.com" and "example (dot) com" from an unmasked text to `links`."""
    return _take(_BARE, _BARE_HINT.search, _take(_BROKEN, _may_be_broken, text, links), links)


def _may_be_broken(text: str) -> object:
    is_spoken = "dot" in text or "DOT" in text or "nto " in text or "точка" in text or "点" in text
    return is_spoken or _BROKEN_HINT.search(text)


def _take(pattern: re.Pattern[str], hint: Callable[[str], object], text: str, links: list[Link], after: int = 0) -> str:
    """`after` counts the characters that follow this part of a text."""
    if not hint(text):
        return text
    if parts := halves(text):
        first, second = parts
        return _take(pattern, hint, first, links, after + len(second)) + _take(pattern, hint, second, links, after)

    def take(match: re.Match[str]) -> str:
        parts = match.groupdict()
        name, ending = parts["name"], parts["ending"] or parts.get("spoken") or parts["sure"]
        is_code = ending != ending.lower() and ending.lower() != "com"  # ASP.NET, Console.Info
        if is_code or name.lower() in _NOT_NAMES or name.isdigit():
            return match[0]
        url = f"{name}.{ending}{(parts['path'] or '').rstrip(_TRAILING)}"
        is_last = after + len(text) - match.end() < 4
        link = parse_link(url, style="bare" if pattern is _BARE else "broken", is_last=is_last)
        if link is None:
            return match[0]
        links.append(link)
        return " "

    return pattern.sub(take, text)


def _visible(url: str) -> str:
    # Accents and look-alike letters stay: they make it another host, which must not pass for an allowed one.
    return "".join(char if char.isalpha() and char < "\u1d00" else plain_letters(char) for char in url)


@lru_cache(maxsize=1 << 12)
def _domain(host: str) -> str:
    if ":" in host or host.replace(".", "").isdigit():
        return host
    return str(_suffixes().privatesuffix(host) or host)


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()

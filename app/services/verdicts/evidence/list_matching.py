"""Applies a site's allow and block lists, in time that does not grow with their length."""

import dataclasses
import ipaddress
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from urllib.parse import unquote

import regex

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text.disguises.letters import compatible
from chaffwall.classifiers.text.links import Link
from chaffwall.classifiers.text.reading import Reading
from chaffwall.domain import Record, keyed_hash, parse_address
from chaffwall.services.verdicts.evidence.blocked_words import BlockedWords
from chaffwall.services.verdicts.evidence.findings import Finding
from chaffwall.services.verdicts.evidence.wrapped_hosts import wrapped_hosts
from chaffwall.store.tables import ListEntry

# A host with any ending: alone, after a scheme, or as a parameter's value. Not a file in a path, nor an e-mail address.
_HOST = re.compile(r"(?:(?<![\w@./-])|(?<=//))(?:[\w-]{1,63}+\.){1,9}(?P<ending>[\w-]{2,63}+)(?!@)(?P<path>/)?")
_ESCAPES = re.compile(r"(?:%[0-9a-fA-F]{2})++")  # `unquote` is slow on each "%" that starts none
_REDIRECTED_TO = re.compile(r"(?i)[=?/](?:https?:)?//([\w.-]++)")
_LINKS_EXCUSED = 100
_ERASED = "erased:"
_ENCODINGS = 3  # a redirect may lead to another


def _plain_host(host: str) -> str:
    """One spelling for a host, however it was encoded: the one that is sent to a name server."""
    host = unquote(host).lower().strip(".")
    with suppress(UnicodeError):
        return host if host.isascii() else host.encode("idna").decode()
    return host


def _decoded(text: str) -> str:
    if "%" in text or "&" in text:
        for _ in range(_ENCODINGS):
            text = _ESCAPES.sub(lambda run: unquote(run[0]), text.replace("&amp;", "&"))
    return compatible(text)


def _named_hosts(text: str) -> Iterator[str]:
    """A reading knows only likely endings, and not where a redirect leads. A listed domain needs no such caution."""
    text = " ".join(dict.fromkeys(chunk for chunk in _decoded(text).split() if "." in chunk))
    for found in _HOST.finditer(text):
        if found["path"] or not found["ending"].istitle():  # "I take pills.Live and learn"
            yield found[0].rstrip("/")
    yield from wrapped_hosts(text)


def erased_name(name: str, secret: bytes) -> str:
    """What stands on the block list for an erased author's id or e-mail address."""
    return _ERASED + keyed_hash(name.strip().lower() if "@" in name else name, secret)


class Lists:
    def __init__(self, entries: Sequence[ListEntry], secret: bytes = b"") -> None:
        self._authors = {entry.value: entry.action for entry in entries if entry.kind == "author"}
        self._blocked_addresses = {value.lower() for value, action in self._authors.items() if action == "block"}
        self._erased, self._secret = {value for value in self._authors if value.startswith(_ERASED)}, secret
        self._domains = {_plain_host(entry.value): entry for entry in entries if entry.kind == "domain"}
        networks = {ipaddress.ip_network(entry.value): entry for entry in entries if entry.kind == "network"}
        self._networks = {(n.version, n.prefixlen, int(n.network_address)): entry for n, entry in networks.items()}
        self._masks = sorted({(n.version, n.prefixlen, int(n.netmask)) for n in networks}, reverse=True)
        words = [entry for entry in entries if entry.kind == "word"]
        self._blocked_words = BlockedWords(entry.value for entry in words if entry.action == "block")
        allowed = [entry.value for entry in words if entry.action == "allow"]
        self._allowed_words = regex.compile(r"(?i)(?<!\w)\L<words>(?!\w)", words=allowed) if allowed else None
        self.excuses_anything = bool(allowed) or any(entry.action == "allow" for entry in self._domains.values())

    def findings(self, record: Record, reading: Reading) -> Iterator[Finding]:
        """In order of rank: the author, then the network, then domains and words."""
        network = self._network_entry(record.ip) if self._masks and record.ip else None
        listed_as = self._authors.get(record.author_id or "")
        if listed_as == "allow":  # never by e-mail address, which anyone can type
            yield Finding("list", "The author is on the allow list.", settles="ham")
        names = (record.author_id, record.author_email) if self._erased else ()
        if any(erased_name(name, self._secret) in self._erased for name in names if name):
            listed_as = "block"
        if listed_as == "block" or (record.author_email or "").strip().lower() in self._blocked_addresses:
            yield Finding("list", "The author is on the block list.", settles="spam")
        if network:
            text = f"The network {network.value} is on the {network.action} list."
            yield Finding("list", text, settles="ham" if network.action == "allow" else "spam")
        if self._domains and (domain := self._blocked_domain(record, reading)):
            yield Finding("list", f"It links to {domain.value}, which is on the block list.", settles="spam")
        if self._blocked_words and (found := self._blocked_words.find(f"{reading.plain}\n{record.author_name or ''}")):
            if found.is_sure:
                yield Finding("list", f"“{found.phrase}” is on the block list.", settles="spam")
            else:
                yield Finding("list", f"But for an accent, it has “{found.phrase}” from the block list.", holds=True)

    def without_allowed(self, item: Item, reading: Reading) -> Item:
        """An allowed domain or word is no evidence, but neither does it excuse the rest: a spammer could add it."""
        content, title = item.content, item.title
        allowed = {link.url for link in reading.links[:_LINKS_EXCUSED] if self._is_allowed(link)}
        others = " ".join(link.url for link in reading.links if link.url not in allowed)
        for url in sorted(allowed, key=len, reverse=True):
            if url not in others:  # or good.example would be cut out of good.example.spam.example
                content = content.replace(url, "")
        if self._allowed_words:
            content, title = self._allowed_words.sub("", content), self._allowed_words.sub("", title)
        author_url = "" if reading.author_link and self._is_allowed(reading.author_link) else item.author_url
        return dataclasses.replace(item, content=content, title=title, author_url=author_url)

    def _is_allowed(self, link: Link) -> bool:
        """A proxy or a redirect must be allowed, and so must the site that it leads to."""
        url = _decoded(link.url)
        entries = map(self._domain_entry, chain([link.host], wrapped_hosts(url), _REDIRECTED_TO.findall(url)))
        return all(entry and entry.action == "allow" for entry in entries)

    def _blocked_domain(self, record: Record, reading: Reading) -> ListEntry | None:
        links = list(filter(None, (*reading.links, reading.author_link)))
        markup = record.content if record.content and "<" in record.content else ""  # any attribute may load it
        text = " ".join((reading.plain, markup, record.author_name or "", *(link.url for link in links)))
        entries = map(self._domain_entry, dict.fromkeys((*(link.host for link in links), *_named_hosts(text))))
        return next((entry for entry in entries if entry and entry.action == "block"), None)

    def _domain_entry(self, host: str) -> ListEntry | None:
        """The narrowest listed domain that holds the host."""
        parts = _plain_host(host).split(".")[-10:]
        return next(filter(None, (self._domains.get(".".join(parts[start:])) for start in range(len(parts)))), None)

    def _network_entry(self, ip: str) -> ListEntry | None:
        """The narrowest listed network that holds the address."""
        address = parse_address(ip)
        if address is None:
            return None
        keys = ((version, length, int(address) & mask) for version, length, mask in self._masks)
        return next(filter(None, (self._networks.get(key) for key in keys if key[0] == address.version)), None)

"""Applies a site's allow and block lists, in time that does not grow with their length."""

import dataclasses
import ipaddress
from collections.abc import Iterator, Sequence

import regex

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text.folding import fold
from chaffwall.classifiers.text.links import Link
from chaffwall.classifiers.text.reading import Reading
from chaffwall.classifiers.text.words import UNSPACED
from chaffwall.domain import Record, parse_address
from chaffwall.services.verdicts.findings import Finding
from chaffwall.store.tables import ListEntry

_SIGN = regex.compile(r"[^\w\s'’-]")
# Scripts without spaces have no whole words, so each of their characters counts as one.
_WORD = regex.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+|(?<=\w ?)[.!?](?=\s)")  # a sentence's end breaks a phrase


def words_of(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(fold(text)))


def _spelling(text: str) -> str:
    return " ".join(fold(text).split())


class Lists:
    def __init__(self, entries: Sequence[ListEntry]) -> None:
        self._authors = {entry.value: entry.action for entry in entries if entry.kind == "author"}
        self._blocked_addresses = {value.lower() for value, action in self._authors.items() if action == "block"}
        self._domains = {entry.value: entry.action for entry in entries if entry.kind == "domain"}
        networks = {ipaddress.ip_network(entry.value): entry for entry in entries if entry.kind == "network"}
        self._networks = {(n.version, n.prefixlen, int(n.network_address)): entry for n, entry in networks.items()}
        self._masks = sorted({(n.version, n.prefixlen, int(n.netmask)) for n in networks}, reverse=True)
        words = [entry for entry in entries if entry.kind == "word"]
        self._phrases: dict[tuple[str, ...], list[str]] = {}
        for entry in words:
            if entry.action == "block":
                self._phrases.setdefault(words_of(entry.value), []).append(entry.value)
        self._phrase_lengths = sorted({len(phrase) for phrase in self._phrases})
        allowed = [entry.value for entry in words if entry.action == "allow"]
        self._allowed_words = regex.compile(r"(?i)(?<!\w)\L<words>(?!\w)", words=allowed) if allowed else None
        self.excuses_anything = bool(allowed) or "allow" in self._domains.values()

    def findings(self, record: Record, reading: Reading) -> Iterator[Finding]:
        """In order of rank: the author, then the network, then domains and words."""
        network = self._network_entry(record.ip) if self._masks and record.ip else None
        listed_as = self._authors.get(record.author_id or "")
        if listed_as == "allow":  # never by e-mail address, which anyone can type
            yield Finding("list", "The author is on the allow list.", settles="ham")
        if listed_as == "block" or (record.author_email or "").strip().lower() in self._blocked_addresses:
            yield Finding("list", "The author is on the block list.", settles="spam")
        if network:
            text = f"The network {network.value} is on the {network.action} list."
            yield Finding("list", text, settles="ham" if network.action == "allow" else "spam")
        if self._domains:
            for link in filter(None, (*reading.links, reading.author_link)):
                if self._action_for(link) == "block":
                    yield Finding("list", f"It links to {link.host}, which is on the block list.", settles="spam")
                    break
        if self._phrases and (
            phrase := self._blocked_phrase(reading.plain) or self._blocked_phrase(record.author_name or "")
        ):
            yield Finding("list", f"“{phrase}” is on the block list.", settles="spam")

    def without_allowed(self, item: Item, reading: Reading) -> Item:
        """An allowed domain or word is no evidence, but neither does it excuse the rest: a spammer could add it."""
        content, title = item.content, item.title
        for url in {link.url for link in reading.links[:100] if self._action_for(link) == "allow"}:
            content = content.replace(url, "")
        if self._allowed_words:
            content, title = self._allowed_words.sub("", content), self._allowed_words.sub("", title)
        author_url = "" if reading.author_link and self._action_for(reading.author_link) == "allow" else item.author_url
        return dataclasses.replace(item, content=content, title=title, author_url=author_url)

    def _action_for(self, link: Link) -> str | None:
        parts = link.host.split(".")[-10:]
        return next(filter(None, (self._domains.get(".".join(parts[start:])) for start in range(len(parts)))), None)

    def _network_entry(self, ip: str) -> ListEntry | None:
        """The narrowest listed network that holds the address."""
        address = parse_address(ip)
        if address is None:
            return None
        keys = ((version, length, int(address) & mask) for version, length, mask in self._masks)
        return next(filter(None, (self._networks.get(key) for key in keys if key[0] == address.version)), None)

    def _blocked_phrase(self, text: str) -> str | None:
        words = words_of(text)
        runs = (words[start : start + length] for length in self._phrase_lengths for start in range(len(words)))
        found = [phrase for run in dict.fromkeys(filter(self._phrases.get, runs)) for phrase in self._phrases[run]]
        spelt = _spelling(text) if found else ""
        # Signs are no part of a word, so "18+" would otherwise block every 18.
        return next((phrase for phrase in found if not _SIGN.search(phrase) or _spelling(phrase) in spelt), None)

"""Uvicorn's fast protocol, with what it lacks and has no option for.

It reads the body of a request that offers an upgrade, limits headers, times clients out, and bounds what all of them
together can make a worker hold. Uvicorn's `limit_concurrency` would refuse newcomers, and so let stalled clients shut
everyone out: here the one that has been silent longest goes instead.
"""

import asyncio
import logging
import resource
from contextlib import suppress
from functools import cache
from http import HTTPStatus
from typing import Any, ClassVar

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from chaffwall.api.gateway import GOES_TO_DISK
from chaffwall.api.problems import problem

log = logging.getLogger(__name__)

MAX_HEAD, MAX_HEADERS = 65_536, 200
MAX_PIPELINED = 100
MAX_CONNECTIONS = 4_000
MAX_UNFINISHED = 48_000_000  # bytes, of all requests that are still arriving; the largest batch fits beside others
PATIENCE_SECONDS = 15  # for a whole head, for the next piece of a body, and for a client to read some of its answer
SLOWEST_BYTES_A_SECOND = 500
_DOWNLOAD_SECONDS = 300  # with a key: the system buffers megabytes, which hide a slow reader's progress
_BYTES_A_HEADER = 150  # as Python holds it, besides its text
_BUFFERED_OF_UPLOAD = 2_000_000
_SPARE_DESCRIPTORS = 200


@cache
def most_connections() -> int:
    """The first call raises this process's limit on open files as far as is needed and allowed."""
    wanted, (allowed, ceiling) = MAX_CONNECTIONS + _SPARE_DESCRIPTORS, resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= allowed < wanted:
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, ceiling) if ceiling >= 0 else wanted, ceiling))
    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return min(MAX_CONNECTIONS, max(allowed - _SPARE_DESCRIPTORS, allowed // 2)) if allowed >= 0 else MAX_CONNECTIONS


class _Parser(httptools.HttpRequestParser):
    """Its parent stops at the end of a head that offers an upgrade, and takes the body for another protocol."""

    def __init__(self, protocol: "BoundedProtocol") -> None:
        super().__init__(protocol)
        self.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn sets its own
        self._protocol = protocol

    def feed_data(self, data: Any) -> None:
        try:
            super().feed_data(data)
        except httptools.HttpParserUpgrade as offer:
            self._protocol.decline_upgrade(data[offer.args[0] :])


class BoundedProtocol(HttpToolsProtocol):
    _by_silence: ClassVar[dict["BoundedProtocol", None]] = {}  # every connection, the longest silent first
    _unfinished: ClassVar[int] = 0

    _held = 0  # its share of `_unfinished`
    _arrived = 0  # bytes of the requests that are unfinished or wait
    _unparsed = 0  # bytes since the parser last handed something on
    _is_in_message = _is_in_body = _offers_upgrade = False
    _to_parse = b""
    _unsent = 0  # of its answer, at the last look

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.parser = _Parser(self)
        self._due = self.loop.time() + PATIENCE_SECONDS
        self._watch = self.loop.call_later(PATIENCE_SECONDS, self._look)
        self._by_silence[self] = None
        if len(self._by_silence) > most_connections():
            idlest = next(each for each in self._by_silence if each._waits_for_client)
            idlest._drop(503, "The server has too many connections, and this one was the idlest.")

    def connection_lost(self, exc: Exception | None) -> None:
        self._watch.cancel()
        self._forget()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._by_silence.pop(self, True):  # it has been dropped
            return
        self._by_silence[self] = None
        self._unparsed += len(data)
        self._to_parse = data
        while self._to_parse and not self.transport.is_closing():
            unread, self._to_parse = self._to_parse, b""
            super().data_received(unread)
        if self.transport.is_closing():
            return
        if self._unparsed > MAX_HEAD or (self._is_in_message and len(self.headers) > MAX_HEADERS):
            self._drop(400, f"The address and headers may take at most {MAX_HEAD:,} bytes, in {MAX_HEADERS} lines.")
        elif self._is_in_message or self._held or self.pipeline:
            self._count(len(data))

    def decline_upgrade(self, rest: bytes) -> None:
        """Has the request parsed again without its offer, as RFC 9110 allows."""
        if not self._offers_upgrade:  # CONNECT, whose bytes are no requests
            return
        line = b"%b %b HTTP/%b" % (self.parser.get_method(), self.url, self.parser.get_http_version().encode())
        headers = (b"%b: %b" % header for header in self.headers if header[0] != b"upgrade")
        self.parser, self._offers_upgrade = _Parser(self), False
        self._to_parse = b"\r\n".join((line, *headers, b"", rest))

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._is_in_message = True
        if len(self.pipeline) >= MAX_PIPELINED:
            raise OverflowError  # which stops the parser, and is answered with 400

    def on_headers_complete(self) -> None:
        if len(self.headers) > MAX_HEADERS:
            raise OverflowError
        self._offers_upgrade = self.parser.should_upgrade() and any(name == b"upgrade" for name, _ in self.headers)
        if not self._offers_upgrade:
            self._unparsed, self._is_in_body, self._due = 0, True, self.loop.time() + PATIENCE_SECONDS
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._unparsed = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self._offers_upgrade:
            self._is_in_message = self._is_in_body = False
            super().on_message_complete()

    def on_response_complete(self) -> None:
        self._due = self.loop.time() + PATIENCE_SECONDS
        super().on_response_complete()
        if self._held:
            self._arrived = 0
            self._count(0)

    @property
    def _is_answering(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    @property
    def _waits_for_client(self) -> bool:
        is_sending = self._is_in_body and not self.pipeline
        return is_sending or not self._is_answering or self.transport.get_write_buffer_size() > 0

    def _count(self, arrived: int) -> None:
        """After bytes that left a request unfinished, or waiting behind another."""
        if self._is_in_body:
            self._due = min(self._due + arrived / SLOWEST_BYTES_A_SECOND, self.loop.time() + PATIENCE_SECONDS)
        self._arrived += arrived
        if self.pipeline or (self._is_in_message and not self._is_in_body):
            headers = len(self.headers) + len(self.pipeline) * MAX_HEADERS
            self._hold(self._arrived + headers * _BYTES_A_HEADER)
        elif not (self._is_in_body and self._is_answering):  # it is whole, or was answered early and is thrown away
            self._release()
        else:
            size = self._arrived + len(self.headers) * _BYTES_A_HEADER
            self._hold(min(size, _BUFFERED_OF_UPLOAD) if self.scope["state"].get(GOES_TO_DISK) else size)
        while BoundedProtocol._unfinished > MAX_UNFINISHED:
            idlest = next(each for each in self._by_silence if each._held > MAX_UNFINISHED / (MAX_CONNECTIONS + 1))
            idlest._drop(503, "The server holds too many unfinished requests, and this one was the idlest.")

    def _hold(self, size: int) -> None:
        BoundedProtocol._unfinished += size - self._held
        self._held = size

    def _release(self) -> None:
        self._arrived = 0
        self._hold(0)

    def _look(self) -> None:
        now, unsent = self.loop.time(), self.transport.get_write_buffer_size()
        is_reading_slowly, self._unsent = unsent not in (0, self._unsent), unsent
        if is_reading_slowly and "caller" in self.scope["state"]:
            self._due = now + _DOWNLOAD_SECONDS
        elif is_reading_slowly or not self._waits_for_client or (self.flow.read_paused and not unsent):
            self._due = now + PATIENCE_SECONDS
        if now < self._due:
            self._watch = self.loop.call_later(min(self._due - now + 0.01, PATIENCE_SECONDS), self._look)
        else:
            self._drop(408, f"The client was too slow, or silent for {PATIENCE_SECONDS} seconds.")

    def _drop(self, status: int, cause: str) -> None:
        log.warning("A connection was closed. %s", cause)
        is_mid_answer = self.pipeline or (self._is_answering and self.cycle.response_started)
        is_answered = self._is_in_body and not self._is_answering
        if (self._is_in_message or self.cycle is None) and not (
            is_mid_answer or is_answered or self.transport.is_closing()
        ):
            answer = problem(status, cause)
            line = f"HTTP/1.1 {status} {HTTPStatus(status).phrase}".encode()
            headers = (b"%b: %b" % header for header in answer.raw_headers)
            self.transport.write(b"\r\n".join((line, *headers, b"connection: close", b"", answer.body)))
        if self.cycle is not None:
            self.cycle.body = bytearray()  # at once: a thousand others may be read before its request hears of this
        self._forget()
        self.transport.abort() if self.transport.get_write_buffer_size() else self.transport.close()

    def _forget(self) -> None:
        self._release()
        self._by_silence.pop(self, None)

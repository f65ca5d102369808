"""One browser connection: its SOCKS handshake, then bytes both ways with back-pressure."""

from __future__ import annotations

import asyncio
import contextlib
import socket
import struct
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, cast

from .addresses import Address
from .socks import Handshake, Reply, SocksError
from .target import Target

_HANDSHAKE_SECONDS = 10.0
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


class _End(asyncio.Protocol):
    """While one end's output is backed up, the other end is not read."""

    transport: asyncio.Transport
    peer: asyncio.Transport | None = None

    def pause_writing(self) -> None:
        if self.peer:
            self.peer.pause_reading()

    def resume_writing(self) -> None:
        if self.peer:
            self.peer.resume_reading()


class Relay(_End):
    """The browser's end."""

    def __init__(
        self,
        live: set[Relay],
        on_request: Callable[[Relay, str, int], Coroutine[Any, Any, None]],
        on_overflow: Callable[[Relay], None],
    ) -> None:
        self.target: Target | None = None
        self.addresses: Sequence[Address] = ()
        self.upstream: str | None = None
        self.received = 0
        self.budget = 0.0
        self.opening: asyncio.Task[None] | None = None
        self._live = live
        self._on_request = on_request
        self._on_overflow = on_overflow
        self._handshake = Handshake()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._live.add(self)
        self._timer = asyncio.get_running_loop().call_later(_HANDSHAKE_SECONDS, self.cut)

    def data_received(self, data: bytes) -> None:
        if self.peer:
            self.peer.write(data)
            return
        try:
            self.transport.write(self._handshake.feed(data))
        except SocksError as error:
            self.hang_up(error.answer)
            return
        if self._handshake.destination and not self.opening:
            self._timer.cancel()
            self.opening = asyncio.create_task(self._on_request(self, *self._handshake.destination))
        if self.opening and self._handshake.unread:
            self.transport.pause_reading()  # early bytes must not pile up while we connect

    def connection_lost(self, exc: Exception | None) -> None:
        self._live.discard(self)
        self._timer.cancel()
        if self.opening:
            self.opening.cancel()
        if self.peer:
            self.peer.abort()

    def join(self, server: asyncio.Transport) -> None:
        self.peer = server
        self.transport.write(Reply.SUCCEEDED.message)
        self.transport.resume_reading()
        server.write(self._handshake.unread)

    def deliver(self, data: bytes) -> None:
        self.received += len(data)
        if self.received > self.budget:
            self._on_overflow(self)
        else:
            self.transport.write(data)

    def hang_up(self, answer: bytes) -> None:
        self.transport.write(answer)
        self.transport.close()

    def cut(self) -> None:
        """A reset, so that the browser does not take half a response for the whole."""
        with contextlib.suppress(OSError):
            connection = self.transport.get_extra_info("socket")
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
        self.transport.abort()
        if self.peer:
            self.peer.abort()


class ServerEnd(_End):
    def __init__(self, relay: Relay) -> None:
        self._relay = relay
        self.peer = relay.transport

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        if self._relay.transport.is_closing():
            transport.close()
        else:
            self._relay.join(cast(asyncio.Transport, transport))

    def data_received(self, data: bytes) -> None:
        self._relay.deliver(data)

    def connection_lost(self, exc: Exception | None) -> None:
        # A server that resets after a full answer is common, so what it sent is still delivered.
        self._relay.transport.close()

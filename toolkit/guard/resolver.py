"""Name look-ups for the proxy: shared, briefly cached, and off the event loop."""

from __future__ import annotations

import asyncio
import socket
import threading
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from ipaddress import ip_address

from .addresses import LOOPBACK, Address, is_localhost

Resolve = Callable[[str], Awaitable[Sequence[str]]]

_TIMEOUT_SECONDS = 10.0
_FOUND_SECONDS = 30.0
_NOT_FOUND_SECONDS = 3.0
_CACHED_NAMES = 512
_LOOKUPS_AT_ONCE = 128


async def system_resolve(host: str) -> Sequence[str]:
    """Each look-up has a thread of its own.

    In the loop's small shared pool, a page with a few dead names would stall every session.
    """
    answer: Future[list[str]] = Future()
    answer.set_running_or_notify_cancel()

    def look_up() -> None:
        try:
            found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            found = []
        answer.set_result([str(each[4][0]) for each in found])

    threading.Thread(target=look_up, name="busy38-browser-dns", daemon=True).start()
    return await asyncio.wrap_future(answer)


class Resolver:
    def __init__(self, resolve: Resolve) -> None:
        self._resolve = resolve
        self._answers: dict[str, tuple[float, Sequence[Address]]] = {}
        self._pending: dict[str, asyncio.Task[Sequence[Address]]] = {}
        self._slots = asyncio.Semaphore(_LOOKUPS_AT_ONCE)

    async def addresses(self, host: str) -> Sequence[Address]:
        """IPv4 first, since a broken IPv6 route hangs; empty if the name was not found."""
        if is_localhost(host):
            return LOOPBACK
        expiry, found = self._answers.get(host, (0.0, ()))
        if expiry > time.monotonic():
            return found
        if host not in self._pending:
            self._pending[host] = asyncio.create_task(self._look_up(host))
        # Other connections wait for the same answer, so one that gives up must not cancel it.
        return await asyncio.shield(self._pending[host])

    async def close(self) -> None:
        pending = list(self._pending.values())
        for task in pending:
            task.cancel()
        await asyncio.gather(*pending, return_exceptions=True)

    async def _look_up(self, host: str) -> Sequence[Address]:
        try:
            async with self._slots:
                answers = await asyncio.wait_for(self._resolve(host), _TIMEOUT_SECONDS)
        except (OSError, asyncio.TimeoutError):
            answers = ()
        finally:
            del self._pending[host]
        found = sorted(dict.fromkeys(map(ip_address, answers)), key=lambda each: each.version)
        if len(self._answers) >= _CACHED_NAMES:
            del self._answers[next(iter(self._answers))]
        lifetime = _FOUND_SECONDS if found else _NOT_FOUND_SECONDS
        self._answers[host] = (time.monotonic() + lifetime, found)
        return found

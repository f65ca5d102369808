"""One session's calls, in the order that they came."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from contextvars import ContextVar
from typing import Any

# For each turn that the running code is inside, the lock that orders the calls nested in it.
_held: ContextVar[tuple[asyncio.Lock, ...]] = ContextVar("held", default=())


class Queue:
    """A call made by a hook runs inside the turn of the call that waits for that hook."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._inner_locks: list[asyncio.Lock] = []
        self._calls = 0
        self._last_used = time.monotonic()

    @property
    def is_busy(self) -> bool:
        return self._calls > 0

    @property
    def rested_seconds(self) -> float:
        return 0 if self._calls else time.monotonic() - self._last_used

    @contextlib.asynccontextmanager
    async def wait(
        self, *, at_most: float | None = None, nests: bool = True
    ) -> AsyncIterator[None]:
        """After `at_most` seconds the caller goes ahead out of turn."""
        inside = [lock for lock in _held.get() if nests and lock in self._inner_locks]
        lock = inside[-1] if inside else self._lock
        with contextlib.ExitStack() as undo:
            self._calls += 1
            undo.callback(self._leave)
            place = asyncio.ensure_future(lock.acquire())
            undo.callback(_give_up, place, lock)
            await asyncio.wait([place], timeout=at_most)
            inner = asyncio.Lock()
            self._inner_locks.append(inner)
            undo.callback(self._inner_locks.remove, inner)
            undo.callback(_held.reset, _held.set((*_held.get(), inner)))
            yield

    def _leave(self) -> None:
        self._calls -= 1
        self._last_used = time.monotonic()


def _give_up(place: asyncio.Future[Any], lock: asyncio.Lock) -> None:
    if place.done() and not place.cancelled():
        lock.release()
    place.cancel()

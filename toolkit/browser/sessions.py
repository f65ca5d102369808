"""The named sessions, and the browser that they share."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from playwright.async_api import Error as PlaywrightError

from ..errors import BrowserError
from .background import in_background
from .chromium import Chromium
from .rules import RuleBook
from .session import RefCounter, Session

if TYPE_CHECKING:
    from playwright.async_api import CDPSession

_MOST_REMEMBERED_NAMES = 1000
_PATIENCE_SECONDS = 3
_LOST = "its tabs, refs and unsaved logins are gone"


@dataclass
class Slot:
    """What belongs to a session's name, whether or not the session is open."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    refs: RefCounter = field(default_factory=RefCounter)
    session: Session | None = None
    loss: str = ""
    last_used: float = 0
    idle_timer: asyncio.TimerHandle | None = None


class Sessions:
    def __init__(self, rulebook: RuleBook) -> None:
        self.rulebook = rulebook
        self.chromium = Chromium(self._allows_document, self._on_browser_lost)
        self._slots: dict[str, Slot] = {}

    @property
    def open(self) -> list[Session]:
        return [slot.session for slot in self._slots.values() if slot.session]

    def slot(self, name: str) -> Slot:
        if name not in self._slots and len(self._slots) >= _MOST_REMEMBERED_NAMES:
            unused = (n for n, s in self._slots.items() if not s.session and not s.turn.locked())
            self._slots.pop(next(unused, ""), None)
        return self._slots.setdefault(name, Slot())

    async def start(self, name: str, *, javascript: bool = True) -> Session:
        """Call with the slot's turn held."""
        slot = self.slot(name)
        if slot.session:
            return slot.session
        rules = self.rulebook.current()
        self._check_room(rules.settings.limits.sessions)
        warming = in_background(asyncio.to_thread(rules.toots.warm))
        browser = await self.chromium.running(rules.settings.browser)
        self._check_room(rules.settings.limits.sessions)
        session = slot.session = Session(name, self.rulebook, slot.refs, browser)
        try:
            await session.start(javascript=javascript)
            await warming
        except BaseException:
            await asyncio.shield(self.end(name, save=False))
            raise
        return session

    @contextlib.asynccontextmanager
    async def turn_soon(self, name: str) -> AsyncIterator[None]:
        """Let earlier calls finish first, unless they are stuck."""
        turn = self.slot(name).turn
        try:
            await asyncio.wait_for(turn.acquire(), _PATIENCE_SECONDS)
        except asyncio.TimeoutError:
            yield
            return
        try:
            yield
        finally:
            turn.release()

    def _check_room(self, most: int) -> None:
        if len(self.open) >= most:
            message = f"{most} sessions are open (limits.sessions); close one first."
            raise BrowserError("limit_reached", message)

    def touch(self, name: str, idle_minutes: float) -> None:
        """The host has no shutdown hook, so a session that nobody uses closes itself."""
        slot = self.slot(name)
        slot.last_used = time.monotonic()
        if slot.idle_timer:
            slot.idle_timer.cancel()
        if slot.session:
            slot.idle_timer = asyncio.get_running_loop().call_later(
                idle_minutes * 60, lambda: in_background(self._end_if_idle(name, slot.last_used))
            )

    async def _end_if_idle(self, name: str, last_used: float) -> None:
        slot = self.slot(name)
        async with slot.turn:
            if slot.session and slot.last_used == last_used:
                slot.loss = (
                    f"The session was closed after being idle (browser.idle_minutes); {_LOST}."
                )
                await self.end(name)

    async def end(self, name: str, *, save: bool = True) -> bool:
        """The browser goes with the last session. False if there was none of that name."""
        slot = self.slot(name)
        session, slot.session = slot.session, None
        if slot.idle_timer:
            slot.idle_timer.cancel()
        if session:
            try:
                if save:
                    with contextlib.suppress(PlaywrightError, asyncio.TimeoutError):
                        await session.save_logins()
            finally:
                await session.close()
        await self.chromium.close(unless=lambda: bool(self.open))
        return session is not None

    async def close(self) -> None:
        names = [session.name for session in self.open]
        await asyncio.gather(*map(self.end, names), return_exceptions=True)
        await self.chromium.close()

    def _on_browser_lost(self) -> None:
        for slot in self._slots.values():
            if session := slot.session:
                slot.session = None
                slot.loss = f"The browser stopped and this session was reset; {_LOST}."
                message = "The browser stopped during this call; navigate again to restart it."
                session.interrupt(BrowserError("browser_lost", message))
                in_background(session.close())

    async def _allows_document(self, frame_id: str, url: str, cdp: CDPSession) -> bool:
        """Frames inside a page are left to the proxy, like its other subresources."""
        sessions = self.open
        for session in sessions:
            for tab in session.tabs:
                if tab.main.id == frame_id:
                    return session.allows_document(url)
                if frame_id in tab.subframe_ids:
                    return True
        try:
            target = (await cdp.send("Target.getTargetInfo", {"targetId": frame_id}))["targetInfo"]
        except PlaywrightError:  # only a tab, or a frame in a process of its own, is a target
            return True
        owner = next((s for s in sessions if s.context_id == target["browserContextId"]), None)
        return owner is None or target["type"] != "page" or owner.allows_document(url)

"""The named sessions: whose turn it is, and when each starts and ends."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from playwright.async_api import Error as PlaywrightError

from ..errors import BrowserError
from .background import in_background
from .chromium import Chromium
from .driver import Driver
from .queueing import Queue
from .rules import RuleBook, Rules
from .session import RefCounter, Session

if TYPE_CHECKING:
    from playwright.async_api import CDPSession

_MOST_REMEMBERED_NAMES = 1000
_PATIENCE_SECONDS = 3
_ROUND_SECONDS = 1
_LOST = "its tabs, refs and unsaved logins are gone"


@dataclass
class Slot:
    """What belongs to a session's name, whether or not the session is open."""

    turn: Queue = field(default_factory=Queue)
    refs: RefCounter = field(default_factory=RefCounter)
    session: Session | None = None
    # What the next reply has to say about a session that ended unasked.
    loss: str = ""


class Sessions:
    def __init__(self, rulebook: RuleBook, driver: Driver | None = None) -> None:
        self.rulebook = rulebook
        self.chromium = Chromium(self._allows_document, self._on_browser_lost, driver)
        self._slots: dict[str, Slot] = {}
        self._starting = 0
        self._closing: set[asyncio.Task[None]] = set()
        self._throwaways = itertools.count(1)
        # A browser with no session is closed after this.
        self._kept_until = 0.0
        self._followed: Rules | None = None
        self._caretaker: asyncio.Task[None] | None = None
        if driver:
            self._look_after()

    @property
    def open(self) -> list[Session]:
        return [slot.session for slot in self._slots.values() if slot.session]

    def slot(self, name: str) -> Slot:
        if name not in self._slots:
            if len(self._slots) >= _MOST_REMEMBERED_NAMES:
                unused = (n for n, s in self._slots.items() if not s.session and not s.turn.is_busy)
                self._slots.pop(next(unused, ""), None)
            self._slots[name] = Slot()
        return self._slots[name]

    def rules(self) -> Rules:
        """The policy in force, passed on to whatever is open. Raises while it is invalid."""
        rules = None
        try:
            rules = self.rulebook.current()
        finally:
            if rules is not self._followed:
                self._followed = rules
                for session in self.open:
                    session.proxy.recheck()
                    session.settings = rules.settings if rules else session.settings
                if rules:
                    self.chromium.follow(rules.settings.browser)
        return rules

    async def start(
        self, name: str, *, javascript: bool = True, unattended: bool = False
    ) -> Session:
        """Call with the slot's turn held."""
        slot, rules = self.slot(name), self.rules()
        if slot.session:
            return slot.session
        if len(self.open) + self._starting >= (most := rules.settings.limits.sessions):
            message = f"{most} sessions are open (limits.sessions); close one first."
            raise BrowserError("limit_reached", message)
        # The model loads while the browser starts. If it cannot, screening will say so.
        in_background(asyncio.to_thread(rules.toots.warm))
        self._starting += 1
        self._look_after()
        try:
            running = await self.chromium.running(rules.settings.browser)
        finally:
            self._starting -= 1
        session = slot.session = Session(
            name, self.rulebook, slot.refs, running.browser, unattended=unattended
        )
        try:
            await session.start(javascript=javascript, uses_proxy=running.uses_proxy)
        except BaseException:
            in_background(session.close())
            if slot.session is session:
                slot.session = None
            raise
        return session

    @contextlib.asynccontextmanager
    async def turn_soon(self, name: str) -> AsyncIterator[None]:
        """Let earlier calls finish first, unless they are stuck."""
        async with self.slot(name).turn.wait(at_most=_PATIENCE_SECONDS):
            yield

    @contextlib.asynccontextmanager
    async def throwaway(self, *, javascript: bool) -> AsyncIterator[Session]:
        """A session for one call, under a name that no agent can type."""
        name = f"fetch:{next(self._throwaways)}"
        try:
            async with self.slot(name).turn.wait():
                await self.chromium.check()
                session = await self.start(name, javascript=javascript, unattended=True)
                # The browser stays, so that a run of such calls pays for one launch.
                self._kept_until = time.monotonic() + session.settings.browser.idle_minutes * 60
                yield session
        finally:
            if left := self._slots.pop(name).session:
                in_background(left.close())

    async def end(self, name: str, *, save: bool = True, keep_browser: bool = False) -> bool:
        """The browser goes with the last session. False if there was none of that name."""
        slot = self.slot(name)
        session, slot.session = slot.session, None
        try:
            if session:
                await asyncio.shield(self._close(session, save=save))
        finally:
            if not keep_browser:
                await self.chromium.close(unless=self._is_needed)
        return session is not None

    def _close(self, session: Session, *, save: bool) -> asyncio.Task[None]:
        closing = in_background(session.close(save=save))
        self._closing.add(closing)
        closing.add_done_callback(self._closing.discard)
        return closing

    async def end_if_outdated(self, name: str) -> None:
        """Call with the turn held. Logins must not stay in a session that is no longer theirs."""
        slot = self.slot(name)
        if slot.session and slot.session.is_outdated:
            await self._end_unasked(name, "its profile in the policy changed", keep_browser=True)

    async def close(self) -> None:
        if self._caretaker:
            self._caretaker.cancel()
        endings = [self.end(session.name, keep_browser=True) for session in self.open]
        await asyncio.gather(*endings, *self._closing, return_exceptions=True)
        await self.chromium.close()

    def _is_needed(self) -> bool:
        return bool(self._starting or self._closing or self.open)

    async def _end_unasked(self, name: str, why: str, *, keep_browser: bool = False) -> None:
        slot = self.slot(name)
        slot.loss = f"The session was closed because {why}; {_LOST}."
        try:
            await self.end(name, keep_browser=keep_browser)
        except BrowserError as error:
            slot.loss += f" {error.message}"

    def _look_after(self) -> None:
        if self._caretaker is None or self._caretaker.done():
            self._caretaker = in_background(self._make_rounds())

    async def _make_rounds(self) -> None:
        """Between calls nobody else reads the policy, and the host has no shutdown hook."""
        while self.chromium.has_processes or self._starting:
            await asyncio.sleep(_ROUND_SECONDS)
            with contextlib.suppress(BrowserError):  # the next call reports an invalid policy
                self.rules()
            await self.chromium.check()
            for session in self.open:
                in_background(self._end_if_due(session))
            is_called = any(slot.turn.is_busy for slot in self._slots.values())
            if not is_called and time.monotonic() > self._kept_until:
                await self.chromium.close(unless=self._is_needed)

    async def _end_if_due(self, session: Session) -> None:
        if (slot := self._slots.get(session.name)) is None:
            return
        is_idle = slot.turn.rested_seconds >= session.settings.browser.idle_minutes * 60
        if slot.turn.is_busy or not (is_idle or session.is_outdated):
            return
        async with slot.turn.wait(nests=False):
            if slot.session is session:
                await self.end_if_outdated(session.name)
            if slot.session is session:
                await self._end_unasked(session.name, "it was idle (browser.idle_minutes)")

    def _on_browser_lost(self, why: str) -> None:
        for slot in self._slots.values():
            if session := slot.session:
                slot.session = None
                slot.loss = f"{why} and this session was reset; {_LOST}."
                session.interrupt(session_lost())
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


def session_lost() -> BrowserError:
    """The slot's `loss` goes with it, and says why."""
    return BrowserError("browser_lost", "The browser was lost during this call; navigate again.")

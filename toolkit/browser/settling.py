"""Waiting for what an action set off: navigations, requests, timers, popups and downloads."""

from __future__ import annotations

import asyncio
import contextlib
import time
from dataclasses import dataclass

from playwright.async_api import Error as PlaywrightError

from ..errors import BrowserError
from .background import in_background
from .frame import DocumentGone, Frame
from .session import Session
from .tab import Tab

# How long each kind of work is waited for, in seconds. A page that never rests costs no more.
_REQUESTS = 5.0
_TIMERS = 2.0
_LOAD = 1.5
_SUBFRAME = 2.0
_POPUP = 5.0
_ROUNDS = 8


@dataclass(frozen=True)
class Rest:
    waited: bool = False
    busy: bool = False
    press: str | None = None


async def rest(frame: Frame, *, timers: float, requests: float, frames: int = 0) -> Rest:
    limits = {"timers": timers * 1000, "requests": requests * 1000, "frames": frames}
    try:
        answer = await frame.call("settle", limits)
    except DocumentGone:
        return Rest(waited=True)
    return Rest(answer["waited"], answer["busy"] == "requests", answer.get("press"))


async def loaded(session: Session, tab: Tab, wait_until: str = "auto") -> None:
    """Wait for a new document. `auto` does not let a slow picture or advert hold up the reply."""
    for _ in range(_ROUNDS):  # a page may redirect by script as it loads
        await session.until(lambda: not tab.is_navigating(tab.main.id) or tab.main.gone)
        if wait_until == "commit":
            return
        document = tab.main
        await session.until(lambda: tab.parsed or tab.main.gone)
        if wait_until == "domcontentloaded":
            return
        patience = _LOAD if wait_until == "auto" else float("inf")
        await session.until(lambda: tab.loaded or tab.main.gone, patience)
        if wait_until == "networkidle":
            await tab.page.wait_for_load_state("networkidle", timeout=0)
        if not tab.is_navigating(tab.main.id):
            await rest(document, timers=0, requests=_LOAD)
        if tab.main is document and not tab.is_navigating(tab.main.id):
            return


async def finish_drawing(tab: Tab) -> bool:
    """For a page that loaded nearly empty, covered or mid-fade. True if it may have changed."""
    return (await rest(tab.main, timers=_TIMERS, requests=_REQUESTS)).waited


class Watch:
    """Begun before an action, so that only its own consequences are waited for."""

    def __init__(self, session: Session, tab: Tab) -> None:
        self.tab = tab
        self.document = tab.main
        self.press: str | None = None
        self.still_busy = False
        self._session = session
        self._frames: list[Frame] = []
        self._pages_seen = session.pages_seen
        self._downloads_seen = session.downloads.seen
        tab.windows_requested = tab.downloads_begun = 0
        tab.loading_code.clear()
        tab.loading_subframes.clear()
        tab.navigating.clear()

    async def begin(self, frame: Frame) -> None:
        """Watch `frame` and the top frame, which is where a frame's messages usually land."""
        self._frames = list(dict.fromkeys((frame, self.tab.main)))
        self.press = None
        # Network events cost too much to leave on; they show code that the action loads lazily.
        in_background(frame.cdp.send("Network.enable", {"maxTotalBufferSize": 0}))
        await asyncio.gather(*(each.call("begin") for each in self._frames))

    def resume(self, frame: Frame) -> None:
        """Go on with the watch that a dialog cut short."""
        self._frames = [frame]

    async def settle(self, *, frames: int = 0, wait_until: str = "auto") -> None:
        session, tab = self._session, self.tab
        try:
            await self._rest_frames(frames)
        finally:
            for cdp in {frame.cdp for frame in self._frames}:
                in_background(cdp.send("Network.disable"))
        if tab.is_navigating(tab.main.id) or tab.main is not self.document:
            await loaded(session, tab, wait_until)
        else:
            await session.until(lambda: not tab.has_frames_loading, _SUBFRAME)
        await self._popups_and_downloads()

    async def _rest_frames(self, frames: int) -> None:
        tab = self.tab
        deadline = time.monotonic() + _REQUESTS
        for _ in range(_ROUNDS):
            for frame in self._frames:
                if not frame.gone and not tab.is_navigating(frame.id):
                    found = await rest(frame, timers=_TIMERS, requests=_REQUESTS, frames=frames)
                    self.press = found.press if self.press is None else self.press
                    self.still_busy = found.busy
            if not tab.loading_code or tab.main is not self.document:
                return
            left = deadline - time.monotonic()
            if not await self._session.until(lambda: not tab.loading_code, left):
                self.still_busy = True
                return

    async def _popups_and_downloads(self) -> None:
        session, tab, events = self._session, self.tab, self._session.events
        downloads = session.downloads

        def arrived() -> bool:
            refused = any(not verdict.allowed for verdict in events.verdicts)
            opened = session.pages_seen > self._pages_seen or downloads.seen > self._downloads_seen
            return (opened or refused) and not session.is_attaching

        if tab.windows_requested:
            self.still_busy |= not await session.until(arrived, _POPUP)
        if tab.downloads_begun:
            await session.until(lambda: downloads.seen > self._downloads_seen, _POPUP)
        for popup in list(events.opened):
            await self._enter(popup)
        if downloads.seen > self._downloads_seen:
            await session.until(lambda: not downloads.unfinished)

    async def _enter(self, popup: Tab) -> None:
        session = self._session
        if popup.page.url in ("", ":"):  # opened only to download, or its address was refused
            refused = any(not verdict.allowed for verdict in session.events.verdicts)
            await session.until(lambda: refused or session.downloads.seen > self._downloads_seen, 1)
            session.forget(popup)
            in_background(_close_after_downloads(session, popup))
            return
        session.current = popup
        # It began loading before we attached, so only Playwright knows how far it has got.
        with contextlib.suppress(PlaywrightError, BrowserError):
            await popup.page.wait_for_load_state("domcontentloaded", timeout=_POPUP * 1000)
            await popup.page.wait_for_load_state("load", timeout=_LOAD * 1000)
        await loaded(session, popup)


async def _close_after_downloads(session: Session, tab: Tab) -> None:
    await session.until(lambda: not session.downloads.unfinished)
    await tab.page.close()

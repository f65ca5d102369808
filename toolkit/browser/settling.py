"""Waiting for what an action set off: navigations, requests, timers, popups and downloads."""

from __future__ import annotations

import contextlib
import time
from dataclasses import dataclass
from typing import Any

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
_SIZE_CHECKS = 0.25
_SUBFRAME = 2.0
_POPUP = 5.0
_PICTURES = 0.5
_DOWNLOAD_NOTICE = 1.0
_ALL_WORK = 6.0
_ROUNDS = 8
# Kept back from a call's timeout, so that a busy page is reported rather than timed out on.
_TIME_TO_REPLY = 0.5


@dataclass(frozen=True)
class Rest:
    """`busy` names the kind of work that outlasted the wait. `found` answers `then`."""

    waited: bool = False
    busy: str = ""
    downloading: bool = False
    press: str | None = None
    found: Any = None


async def rest(
    frame: Frame,
    *,
    timers: float = _TIMERS,
    requests: float = _REQUESTS,
    total: float = _ALL_WORK,
    frames: int = 0,
    then: tuple[object, ...] = (),
) -> Rest:
    """`then` is a method of the page's and its arguments, called in the same round trip."""
    seconds = {"timers": timers, "requests": requests, "total": total}
    limits = {"frames": frames, **{name: value * 1000 for name, value in seconds.items()}}
    try:
        return Rest(**await frame.call("settleThen" if then else "settle", limits, *then))
    except DocumentGone:
        return Rest(waited=True)


async def loaded(session: Session, tab: Tab, wait_until: str = "auto") -> None:
    """Wait for a new document. `auto` does not let a slow picture or advert hold up the reply."""
    for _ in range(_ROUNDS):  # a page may redirect by script as it loads
        await session.until(lambda: not tab.is_navigating(tab.main.id) or tab.main.gone)
        if wait_until == "commit":
            return
        document = tab.main
        in_background(document.context())  # ready by the time that the page is
        while not await session.until(lambda: tab.parsed or tab.main.gone, _SIZE_CHECKS):
            with contextlib.suppress(DocumentGone):
                await tab.main.call("checkSize", session.settings.limits.elements)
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


def _patience(deadline: float) -> float:
    return max(0, min(_ALL_WORK, deadline - time.monotonic() - _TIME_TO_REPLY))


async def finish_drawing(tab: Tab, deadline: float) -> bool:
    """For a page that loaded nearly empty, covered or mid-fade. True if it may have changed."""
    return (await rest(tab.main, total=_patience(deadline))).waited


class Watch:
    """Begun before an action, so that only its own consequences are waited for."""

    def __init__(self, session: Session, tab: Tab, deadline: float = float("inf")) -> None:
        self.tab = tab
        self.document = tab.main
        self.press: str | None = None
        # "requests" or "timers", if the page was still at work when we stopped waiting.
        self.busy = ""
        self.waited = False
        self._deadline = deadline
        self._session = session
        self._frames: list[Frame] = []
        self._watched = tab.watched
        self._pages_seen = session.pages_seen
        self._downloads_seen = session.downloads.seen
        tab.windows_requested = tab.downloads_begun = 0
        tab.dropped_navigation = False
        tab.loading_code.clear()
        tab.loading_subframes.clear()
        tab.navigating.clear()

    @property
    def left_page(self) -> bool:
        return self.tab.main is not self.document

    async def begin(self, frame: Frame, *first_step: object) -> Any:
        """Watch `frame` and the top frame, which is where a frame's messages usually land.

        `first_step` is a method of the page's and its arguments, called in the same round trip.
        """
        self._frames = self._watched.frames = list(dict.fromkeys((frame, self.tab.main)))
        self.press = None
        self._watched.pictures.clear()
        self._watched.listen(frame.cdp)
        # Network events cost too much to leave on; they show the code and pictures loaded lazily.
        in_background(frame.cdp.send("Network.enable", {"maxTotalBufferSize": 0}))
        if frame is not self.tab.main:
            await self.tab.main.call("begin")
        try:
            return await frame.call("beginWith" if first_step else "begin", *first_step)
        except BrowserError:
            self._stop_network_events()
            raise

    def resume(self) -> None:
        """For work already under way: a dialog cut its watch short, or it could have none."""
        self._frames = list(dict.fromkeys((*self._watched.frames, self.tab.main)))

    async def settle(
        self, *, frames: int = 0, wait_until: str = "auto", then: tuple[object, ...] = ()
    ) -> Any:
        """The answer to `then`, as in `rest`; None if its element or its document has gone."""
        session, tab = self._session, self.tab
        try:
            found = await self._rest_frames(frames, then)
            if await self._stayed_after_navigating():
                found = await self._rest_frames(frames, then)
            await self.pictures()
        finally:
            self._stop_network_events()
        if tab.is_navigating(tab.main.id) or self.left_page or not tab.parsed:
            self.busy = ""
            await loaded(session, tab, wait_until)
        elif not await session.until(
            lambda: not tab.has_frames_loading, min(_SUBFRAME, _patience(self._deadline))
        ):
            self.busy = "requests"
        await self._popups_and_downloads()
        return found

    async def _stayed_after_navigating(self) -> bool:
        """A step within the document, a download or an empty answer leaves the page at work."""
        tab = self.tab
        if not tab.is_navigating(tab.main.id):
            return False
        await self._session.until(lambda: not tab.is_navigating(tab.main.id) or tab.main.gone)
        return not self.left_page

    async def pictures(self) -> bool:
        """An icon has no size, and so no ref, until it has arrived. True if any was on its way."""
        if not (loading := self._watched.pictures):
            return False
        patience = min(_PICTURES, _patience(self._deadline))
        await self._session.until(lambda: not loading or self.left_page, patience)
        loading.clear()
        return True

    def _stop_network_events(self) -> None:
        for cdp in {frame.cdp for frame in self._frames}:
            in_background(cdp.send("Network.disable"))

    async def _rest_frames(self, frames: int, then: tuple[object, ...]) -> Any:
        tab, found = self.tab, None
        give_up = time.monotonic() + _patience(self._deadline)
        for _ in range(_ROUNDS):
            self.busy = ""
            for frame in self._frames:
                if frame.gone or tab.is_navigating(frame.id):
                    continue
                is_target = frame is self._frames[0]
                left = give_up - time.monotonic()
                calm = await rest(frame, total=left, frames=frames, then=then if is_target else ())
                self.busy = self.busy or calm.busy
                self.waited |= calm.waited
                tab.downloads_begun += calm.downloading
                if is_target:
                    found = calm.found
                    self.press = calm.press if self.press is None else self.press
            if not tab.loading_code or self.left_page:
                break
            if not await self._session.until(
                lambda: not tab.loading_code, give_up - time.monotonic()
            ):
                self.busy = "requests"
                break
        return found

    async def _popups_and_downloads(self) -> None:
        session, tab, events = self._session, self.tab, self._session.events
        downloads = session.downloads

        def arrived() -> bool:
            refused = any(not verdict.allowed for verdict in events.verdicts)
            opened = session.pages_seen > self._pages_seen or downloads.seen > self._downloads_seen
            return (opened or refused) and not session.is_attaching

        if tab.windows_requested and not await session.until(arrived, _POPUP):
            self.busy = "requests"
        if tab.dropped_navigation and not self.left_page:
            # The browser may end a navigation some time before it tells of the download it became.
            await session.until(lambda: tab.downloads_begun or arrived(), _DOWNLOAD_NOTICE)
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

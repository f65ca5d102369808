"""Reading one address in a session of its own, which is then thrown away."""

from __future__ import annotations

import asyncio
import time
from dataclasses import replace
from typing import Any
from urllib.parse import urldefrag

from ..browser import views
from ..browser.background import in_background
from ..browser.clean_markdown import Rendered, as_written, render
from ..browser.frame import Frame
from ..browser.reader import Hints, Wanted
from ..browser.responses import Body, Responses
from ..browser.screening import ScreenedPage
from ..browser.session import Session
from ..browser.settling import finish_drawing, loaded
from ..errors import BrowserError, Refused
from .declaration import Call, Params
from .outcome import Outcome
from .turn import Turn

_LOAD_SECONDS = 1.5
# A page that refreshes to another address this soon is a redirect.
_REDIRECT_SECONDS = 1
_MOST_REDIRECTS = 5
_ANIMATION_SPEED = 1000
_ANIMATION_SECONDS = 0.05
_SCROLL_ROUNDS = 4
_SCROLLS_A_ROUND = 6
_SCROLL_PIXELS = 600
_SCROLL_RESERVE_SECONDS = 8


async def fetch_page(turn: Turn, params: Params) -> Outcome:
    async with turn.sessions.throwaway(javascript=params["render"]) as session:
        # The copy shares the call's verdicts and screenings, so they reach the audit log.
        visit = _Visit(replace(turn, call=Call("fetch", {"session": session.name})), params)
        try:
            outcome = _outcome(turn, await _unless_lost(session, visit), params)
        except BrowserError as error:
            outcome = Outcome(failure=error)
        outcome.events = session.take_events()
    turn.verdicts += outcome.events.verdicts
    refused = {each.violations[0].rule_id for each in outcome.events.verdicts if not each.allowed}
    if refused and not outcome.failure:
        outcome.notes.append(f"The page tried to go elsewhere ({', '.join(sorted(refused))}).")
    if status := visit.responses.status:
        outcome.status = status
        outcome.notes.insert(0, f"Status {status}.")
    return outcome


async def _unless_lost(session: Session, visit: _Visit) -> Rendered:
    """Raw protocol calls never return from a page that has crashed."""
    lost = session.interruption = asyncio.get_running_loop().create_future()
    reading = in_background(visit.read())
    try:
        await asyncio.wait([reading, lost], return_when=asyncio.FIRST_COMPLETED)
        if lost.done():
            raise lost.result()
        return reading.result()
    finally:
        reading.cancel()


def _outcome(turn: Turn, rendered: Rendered, params: Params) -> Outcome:
    page = rendered.page
    turn.url = page.url
    turn.sessions.rulebook.offer([*rendered.addresses, *map(as_written, rendered.addresses)])
    notes = []
    if page.hints.modal or page.hints.covered:
        notes.append("A banner or dialog covers some of the page, and that text is left out.")
    if page.source and not params["render"] and not rendered.body.text:
        notes.append("The page shows no text; it may need its scripts, which render runs.")
    if page.hints.fades_in:
        advice = "navigate and scroll" if params["render"] else "render may reveal it"
        notes.append(f"Some text shows only after scrolling, and is left out; {advice}.")
    notes += views.hint_notes(Hints(unread_frames=page.hints.unread_frames))
    return Outcome(notes, body=rendered.body, heading=page, more="the same fetch with")


class _Visit:
    def __init__(self, turn: Turn, params: Params) -> None:
        self._turn, self._params = turn, params
        self._session, self._tab = turn.session, turn.tab
        self.responses = Responses(turn.tab, turn.session.wake)
        self._refreshes = self._animates = False

    async def read(self) -> Rendered:
        await self._navigate()
        for _ in range(_MOST_REDIRECTS):
            document = self._tab.main
            page = None if self.responses.taken else await self._read_page()
            if self._refreshes:
                await self._follow_refresh(document)
            self._check_limits()
            if taken := self.responses.taken:
                return await self._read_taken(taken)
            if page and self._tab.main is document:
                return render(page, links=self._params["links"])
        raise BrowserError("page_unstable", "The page keeps redirecting; use another source.")

    async def _navigate(self) -> None:
        tab, url = self._tab, self._params["url"]
        blank = tab.main
        tab.cdp.on("Page.frameScheduledNavigation", self._on_scheduled)
        tab.cdp.once("Animation.animationCreated", lambda _: setattr(self, "_animates", True))
        await asyncio.gather(
            self.responses.start(),
            tab.cdp.send("Animation.enable"),
            # These events tell the tab which style sheets are still on their way.
            tab.cdp.send("Network.enable", {"maxTotalBufferSize": 0}),
        )
        reply = await tab.cdp.send("Page.navigate", {"url": url})
        failure = reply.get("errorText")
        if failure in ("net::ERR_HTTP_RESPONSE_CODE_FAILURE", "net::ERR_ABORTED") and (
            self.responses.status and not self.responses.taken
        ):
            self.responses.taken = Body(url, "", None, b"")  # a status, and nothing to show
        if self.responses.taken:
            return
        if failure == "net::ERR_ABORTED":
            raise self._turn.load_failure(url, "it sent no page")
        await self._session.until(lambda: tab.main is not blank or "loaderId" not in reply)
        if failure:
            raise self._turn.load_failure(tab.failed_url or url, failure)

    def _on_scheduled(self, event: dict[str, Any]) -> None:
        is_elsewhere = urldefrag(event["url"]).url != urldefrag(self._tab.page.url).url
        if event["frameId"] == self._tab.main.id and is_elsewhere:
            self._refreshes = "Refresh" in event["reason"] and event["delay"] <= _REDIRECT_SECONDS

    async def _follow_refresh(self, document: Frame) -> None:
        until, tab = self._session.until, self._tab
        self._refreshes = False
        await until(
            lambda: document.gone or tab.is_navigating(document.id) or self._is_over(),
            _REDIRECT_SECONDS + 1,
        )
        await until(lambda: not tab.is_navigating(document.id))

    def _is_over(self) -> bool:
        refused = any(not verdict.allowed for verdict in self._session.events.verdicts)
        return refused or self.responses.taken is not None

    def _check_limits(self) -> None:
        """A page that was cut short, or stopped on its way elsewhere, is not the one asked for."""
        events = self._session.events
        if not self._params["render"] and any(not each.allowed for each in events.verdicts):
            raise self._turn.load_failure("")
        for blocked in events.blocked:
            if blocked.rule == "LIMIT-001":
                raise Refused(blocked.message, rule=blocked.rule)

    async def _read_taken(self, taken: Body | BrowserError) -> Rendered:
        from ..browser.documents import read_document

        if isinstance(taken, BrowserError):
            raise taken
        rendered = await read_document(taken, self._turn.rules, links=self._params["links"])
        self._turn.screenings.append(rendered.page.screening)
        return rendered

    async def _read_page(self) -> ScreenedPage:
        turn, tab = self._turn, self._tab
        wanted = Wanted(urls=self._params["links"])
        if self._params["render"]:
            await loaded(self._session, tab)
            await finish_drawing(tab, turn.deadline)
            await loaded(self._session, tab)
            return await self._scrolled_through(wanted)
        await self._styled()
        page = await turn.read(wanted)
        if self._animates and page.hints.looks_unfinished:
            await tab.cdp.send("Animation.setPlaybackRate", {"playbackRate": _ANIMATION_SPEED})
            await asyncio.sleep(_ANIMATION_SECONDS)
            turn.screenings.pop()
            page = await turn.read(wanted)
        return page

    async def _scrolled_through(self, wanted: Wanted) -> ScreenedPage:
        """Many pages fade each section in as it is scrolled to."""
        turn, tab = self._turn, self._tab
        page = await turn.read(wanted)
        for _ in range(_SCROLL_ROUNDS):
            if (
                not page.hints.fades_in
                or turn.deadline - time.monotonic() < _SCROLL_RESERVE_SECONDS
            ):
                break
            for _ in range(_SCROLLS_A_ROUND):
                await tab.page.mouse.wheel(0, _SCROLL_PIXELS)
                await asyncio.sleep(_ANIMATION_SECONDS)
            await finish_drawing(tab, turn.deadline)
            turn.screenings.pop()
            page = await turn.read(wanted)
        return page

    async def _styled(self) -> None:
        """With scripts off the page's timers never fire, so all the waiting is done from here."""
        until, tab = self._session.until, self._tab
        await until(lambda: tab.parsed)
        if await until(lambda: tab.loaded, _LOAD_SECONDS):
            return
        # A picture may take as long as it likes, but a style sheet decides what is visible.
        await until(lambda: tab.loaded or not tab.loading_code)
        if not tab.loaded:
            await tab.cdp.send("Network.setBlockedURLs", {"urls": ["*"]})
            await tab.cdp.send("Page.stopLoading")

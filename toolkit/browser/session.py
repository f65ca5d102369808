"""One isolated browser context: its proxy, its tabs, and what happened in it between replies."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from playwright.async_api import Error as PlaywrightError

from ..errors import BrowserError, Refused
from ..guard import Blocked, EgressProxy
from ..guard.target import parse_url
from . import profiles
from .background import in_background
from .dialogs import DialogOpened, on_dialog
from .downloads import Downloads
from .events import Events
from .frame import Frame
from .launching import proxy_on
from .page_scripts import bundle
from .rules import RuleBook
from .sandbox import Sandbox
from .tab import Tab

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, Page, Route, ViewportSize

__all__ = ["VIEWPORT", "DialogOpened", "Events", "RefCounter", "Session"]

VIEWPORT: ViewportSize = {"width": 1280, "height": 720}
_SAVE_SECONDS = 3
_CLOSE_SECONDS = 5
_POLL_SECONDS = 0.1


@dataclass
class RefCounter:
    """Outlives the session, so that a ref from before `close` or a crash means nothing after."""

    next: int = 1


class Session:
    """`unattended` is for one that no agent drives, so it takes no downloads and no questions."""

    context: BrowserContext
    context_id = ""

    def __init__(
        self,
        name: str,
        rulebook: RuleBook,
        refs: RefCounter,
        browser: Browser,
        *,
        unattended: bool = False,
    ) -> None:
        self.name = name
        self.rulebook = rulebook
        self.refs = refs
        # The last valid ones. Playwright hands an error in a listener to any session's next call.
        self.settings = rulebook.current().settings
        self._profile_path = profiles.path_of(self.settings, name)
        self.profile = name if self._profile_path else None
        self.tabs: list[Tab] = []
        self.current: Tab | None = None
        self.events = Events()
        self.proxy = EgressProxy(lambda: rulebook.current().gate, self._on_block)
        self.downloads = Downloads(rulebook, self.wake)
        self.sandbox = Sandbox(browser)
        self.viewport = VIEWPORT
        self.interruption: asyncio.Future[BrowserError] | None = None
        self.recovery: asyncio.Task[None] | None = None
        # The tab that the agent is navigating away from.
        self.leaving: Tab | None = None
        self.acknowledged_alert = False
        self.pages_seen = 0
        # The recent keystrokes, since a card number can be pressed one key at a time.
        self.keystrokes = ""
        self._browser = browser
        self._attaching: dict[Page, asyncio.Task[Tab]] = {}
        self._woken = asyncio.Event()
        self.is_unattended = unattended
        self._logins: profiles.Logins | None = None
        self._document_url = ""

    async def start(self, *, javascript: bool, uses_proxy: bool) -> None:
        logins = profiles.Logins(self._profile_path) if self._profile_path else None
        self.context = await self._browser.new_context(
            storage_state=logins.load() if logins else None,
            proxy=proxy_on(await self.proxy.start()) if uses_proxy else None,
            viewport=VIEWPORT,
            java_script_enabled=javascript,
            accept_downloads=not self.is_unattended,
        )
        self.context.on("page", self._on_page)
        self.context.on("dialog", lambda dialog: on_dialog(self, dialog))
        if not uses_proxy:
            await self.context.route("**", self._judge_request)
        if javascript:
            await self.context.add_init_script(bundle("watch"))
        target = await (await self.new_tab()).cdp.send("Target.getTargetInfo")
        self.context_id = target["targetInfo"]["browserContextId"]
        self._logins = logins

    @property
    def is_outdated(self) -> bool:
        """The policy has made its name a profile, moved the profile, or dropped it."""
        return profiles.path_of(self.settings, self.name) != self._profile_path

    async def close(self, *, save: bool = False) -> None:
        self.interrupt(BrowserError("session_closed", "The session was closed during this call."))
        try:
            if save:
                await self.save_logins()
        finally:
            self.downloads.cancel()
            await self.proxy.close()
            closing = [self.sandbox.close()]
            if hasattr(self, "context"):
                closing.append(self.context.close())
            await asyncio.wait(list(map(in_background, closing)), timeout=_CLOSE_SECONDS)

    async def save_logins(self) -> None:
        """A stuck page cannot tell its storage, but the browser always knows the cookies."""
        if self._logins is None:
            return
        with contextlib.suppress(PlaywrightError, asyncio.TimeoutError):
            cookies = await asyncio.wait_for(self.context.cookies(), _SAVE_SECONDS)
            self._logins.save({"cookies": cookies})
            if not any(tab.dialog for tab in self.tabs):
                reading = self.context.storage_state(indexed_db=True)
                self._logins.save(await asyncio.wait_for(reading, _SAVE_SECONDS))

    async def new_tab(self) -> Tab:
        most = self.settings.limits.tabs
        if len(self.tabs) >= most:
            raise BrowserError("limit_reached", f"{most} tabs are open (limits.tabs); close one.")
        page = await self.context.new_page()
        await self.until(lambda: not self.is_attaching)
        if (tab := self.tab_of(page)) is None:
            raise BrowserError("page_crashed", "The new tab closed at once; try again.")
        self.events.opened.remove(tab)
        self.current = tab
        return tab

    def frame_of(self, ref: int) -> Frame:
        if self.current and (frame := self.current.frame_of(ref)):
            return frame
        if ref >= self.refs.next:
            raise BrowserError("unknown_ref", f"There is no ref {ref}; take a snapshot for refs.")
        elsewhere = next((tab for tab in self.tabs if tab.frame_of(ref)), None)
        advice = f"focus tab={elsewhere.number} first" if elsewhere else "take a snapshot"
        raise BrowserError("stale_ref", f"Ref {ref} is not from the current page; {advice}.")

    def wake(self) -> None:
        self._woken.set()

    async def until(self, condition: Callable[[], object], seconds: float = float("inf")) -> bool:
        """Wait for the browser's events to make `condition` true."""
        deadline = time.monotonic() + seconds
        loop = asyncio.get_running_loop()
        while not condition():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            self._woken.clear()
            timer = loop.call_later(min(left, _POLL_SECONDS), self.wake)
            try:
                await self._woken.wait()
            finally:
                timer.cancel()
        return True

    def interrupt(self, cause: BrowserError) -> bool:
        """End the running call, if any: a page that died or opened a dialog will never answer."""
        if self.interruption is None or self.interruption.done():
            return False
        self.interruption.set_result(cause)
        return True

    def take_events(self) -> Events:
        events, self.events = self.events, Events()
        return events

    def allows_document(self, url: str) -> bool:
        verdict = self.rulebook.current().gate.check_url(url, composed=False, profile=self.profile)
        self.events.add_verdict(verdict)
        self._document_url = url
        self.wake()
        return verdict.allowed

    async def _judge_request(self, route: Route) -> None:
        """Stands in for a proxy that a remote browser cannot reach. It sees less, and no DNS."""
        allowed = False
        with contextlib.suppress(BrowserError):
            if target := parse_url(route.request.url):
                found = [target.address] if target.address else []
                refusal = self.rulebook.current().gate.connection_refusal(target, found)
                if refusal:
                    where = (target.host, target.port or 0)
                    self._on_block(Blocked(*where, refusal.rule_id, refusal.sentence))
                allowed = refusal is None
        with contextlib.suppress(PlaywrightError):
            await (route.continue_() if allowed else route.abort())

    def _on_block(self, blocked: Blocked) -> None:
        self.events.add_blocked(blocked)
        if blocked.rule == "LIMIT-001" and (tab := self.current):
            # Chromium shows what arrived of a page that was cut off as if it were the whole.
            source = parse_url(self._document_url)
            is_arriving = tab.is_navigating(tab.main.id) or not tab.parsed
            if is_arriving and source and source.host == blocked.host:
                self.interrupt(Refused(blocked.message, rule=blocked.rule))
            else:
                self.events.note("A response passed limits.response_mb and was cut off.")
            self.wake()

    def _on_page(self, page: Page) -> None:
        self.pages_seen += 1
        if len(self._attaching) >= self.settings.limits.tabs:
            self.events.note("The page opened more tabs than limits.tabs allows; they were closed.")
            in_background(page.close())
            return
        page.on("close", self._on_close)
        page.on("crash", self._on_crash)
        if not self.is_unattended:
            page.on("download", self.downloads.add)
        self._attaching[page] = in_background(self._attach(page, self.pages_seen))

    async def _attach(self, page: Page, number: int) -> Tab:
        try:
            tab = await Tab.attach(number, page, self.wake)
            tab.cdp.on("Page.downloadProgress", self.downloads.on_progress)
            tab.cdp.on("Page.downloadWillBegin", self.downloads.on_begin)
            if self.viewport != VIEWPORT:
                await page.set_viewport_size(self.viewport)
            if not page.is_closed():
                self.tabs.append(tab)
                self.events.opened.append(tab)
            return tab
        finally:
            self.wake()

    @property
    def is_attaching(self) -> bool:
        return not all(task.done() for task in self._attaching.values())

    def tab_of(self, page: Page | None) -> Tab | None:
        return next((tab for tab in self.tabs if tab.page is page), None)

    def _on_close(self, page: Page) -> None:
        if attaching := self._attaching.pop(page, None):
            attaching.cancel()
        if tab := self.tab_of(page):
            self.forget(tab)

    def forget(self, tab: Tab) -> None:
        if tab in self.tabs:
            self.tabs.remove(tab)
        if tab in self.events.opened:
            self.events.opened.remove(tab)
        tab.main.gone = True
        if tab is self.current:
            self.current = self.tabs[-1] if self.tabs else None
        self.wake()

    def discard(self, tab: Tab, reason: str) -> None:
        self.forget(tab)
        self.events.note(f"Tab {tab.number} was closed because {reason}; its refs are gone.")
        in_background(tab.page.close())

    def _on_crash(self, page: Page) -> None:
        if tab := self.tab_of(page):
            tab.crashed = True
            if tab is self.current:
                self.interrupt(BrowserError("page_crashed", "The page crashed; navigate again."))
            self.discard(tab, "its page crashed")

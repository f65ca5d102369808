"""One isolated browser context: its proxy, its tabs, and what happened in it between replies."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from playwright.async_api import Error as PlaywrightError

from ..errors import BrowserError
from ..guard import Blocked, EgressProxy, Verdict
from ..untrusted import Untrusted
from . import profiles
from .background import in_background
from .downloads import Downloads
from .frame import Frame
from .page_scripts import bundle
from .rules import RuleBook
from .sandbox import Sandbox
from .tab import Tab

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, Dialog, Page, ViewportSize

VIEWPORT: ViewportSize = {"width": 1280, "height": 720}
_MOST_ALERTS = 10
_MOST_EVENTS = 50
_DIALOG_CHARS = 1000
_POLL_SECONDS = 0.1


@dataclass
class RefCounter:
    """Outlives the session, so that a ref from before `close` or a crash means nothing after."""

    next: int = 1


@dataclass
class Events:
    """What the next reply has to mention."""

    notes: list[str] = field(default_factory=list)
    alerts: list[Untrusted] = field(default_factory=list)
    blocked: list[Blocked] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    opened: list[Tab] = field(default_factory=list)

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < _MOST_EVENTS:
            self.notes.append(text)


class DialogOpened(BrowserError):
    def __init__(self, dialog: Dialog) -> None:
        super().__init__(
            "dialog_open",
            f"A {dialog.type} dialog is open; answer it with dialog accept=true or accept=false.",
            detail=Untrusted(dialog.message[:_DIALOG_CHARS]),
        )


class Session:
    context: BrowserContext
    context_id = ""

    def __init__(self, name: str, rulebook: RuleBook, refs: RefCounter, browser: Browser) -> None:
        self.name = name
        self.rulebook = rulebook
        self.refs = refs
        self.profile = name if name in rulebook.current().settings.profiles else None
        self.tabs: list[Tab] = []
        self.current: Tab | None = None
        self.events = Events()
        self.proxy = EgressProxy(lambda: rulebook.current().gate, self._on_block)
        self.downloads = Downloads(rulebook, self.wake)
        self.sandbox = Sandbox(browser)
        self.viewport = VIEWPORT
        self.interruption: asyncio.Future[BrowserError] | None = None
        self.recovery: asyncio.Task[None] | None = None
        self.acknowledged_alert = False
        self.pages_seen = 0
        # The recent keystrokes, since a card number can be pressed one key at a time.
        self.keystrokes = ""
        self._browser = browser
        self._attaching: dict[Page, asyncio.Task[Tab]] = {}
        self._woken = asyncio.Event()
        self._saved_logins = ""

    async def start(self, *, javascript: bool = True) -> None:
        settings = self.rulebook.current().settings
        logins = profiles.load(settings, self.profile) if self.profile else None
        port = await self.proxy.start()
        self.context = await self._browser.new_context(
            proxy={"server": f"socks5://127.0.0.1:{port}", "bypass": "<-loopback>"},
            viewport=VIEWPORT,
            storage_state=logins,
            java_script_enabled=javascript,
        )
        self.context.on("page", self._on_page)
        self.context.on("dialog", self._on_dialog)
        if javascript:
            await self.context.add_init_script(bundle("watch"))
        tab = await self.new_tab()
        target = await tab.cdp.send("Target.getTargetInfo")
        self.context_id = target["targetInfo"]["browserContextId"]

    async def close(self) -> None:
        self.interrupt(BrowserError("session_closed", "The session was closed during this call."))
        self.downloads.cancel()
        await self.proxy.close()
        await self.sandbox.close()
        with contextlib.suppress(PlaywrightError, AttributeError, asyncio.TimeoutError):
            await asyncio.wait_for(self.context.close(), 5)

    async def save_logins(self) -> None:
        if self.profile and not any(tab.dialog or tab.crashed for tab in self.tabs):
            settings = self.rulebook.current().settings
            state = await asyncio.wait_for(self.context.storage_state(indexed_db=True), 5)
            self._saved_logins = profiles.save(settings, self.profile, state, self._saved_logins)

    async def new_tab(self) -> Tab:
        most = self.rulebook.current().settings.limits.tabs
        if len(self.tabs) >= most:
            raise BrowserError("limit_reached", f"{most} tabs are open (limits.tabs); close one.")
        page = await self.context.new_page()
        tab = await self._attaching[page]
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
        if verdict.violations and len(self.events.verdicts) < _MOST_EVENTS:
            self.events.verdicts.append(verdict)
            self.wake()
        return verdict.allowed

    def _on_block(self, blocked: Blocked) -> None:
        if blocked not in self.events.blocked and len(self.events.blocked) < _MOST_EVENTS:
            self.events.blocked.append(blocked)
        if blocked.rule == "LIMIT-001":
            self.wake()

    def _on_page(self, page: Page) -> None:
        self.pages_seen += 1
        if len(self._attaching) >= self.rulebook.current().settings.limits.tabs:
            self.events.note("The page opened more tabs than limits.tabs allows; they were closed.")
            in_background(page.close())
            return
        page.on("close", self._on_close)
        page.on("crash", self._on_crash)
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

    def _tab_of(self, page: Page | None) -> Tab | None:
        return next((tab for tab in self.tabs if tab.page is page), None)

    def _on_close(self, page: Page) -> None:
        if attaching := self._attaching.pop(page, None):
            attaching.cancel()
        if tab := self._tab_of(page):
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
        if tab := self._tab_of(page):
            tab.crashed = True
            if tab is self.current:
                self.interrupt(BrowserError("page_crashed", "The page crashed; navigate again."))
            self.discard(tab, "its page crashed")

    def _on_dialog(self, dialog: Dialog) -> None:
        """Only a question waits for the agent. It chose to leave, so leaving is confirmed."""
        tab = self._tab_of(dialog.page)
        if dialog.type in ("confirm", "prompt") and tab and tab is self.current:
            tab.dialog = dialog
            self.interrupt(DialogOpened(dialog))
            return
        if dialog.type == "alert":
            if len(self.events.alerts) >= _MOST_ALERTS and dialog.page:
                if tab is self.current:
                    message = "The page kept opening alerts; use another page."
                    self.interrupt(BrowserError("page_unresponsive", message))
                if tab:
                    self.discard(tab, "it kept opening alerts")
                else:
                    in_background(dialog.page.close())
                return
            self.events.alerts.append(Untrusted(dialog.message[:_DIALOG_CHARS]))
            self.acknowledged_alert = True
        elif dialog.type != "beforeunload":
            self.events.note(f"A {dialog.type} dialog in another tab was dismissed.")
        in_background(
            dialog.accept() if dialog.type in ("alert", "beforeunload") else dialog.dismiss()
        )

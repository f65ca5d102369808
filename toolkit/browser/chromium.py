"""Starting and stopping the browser."""

from __future__ import annotations

import asyncio
import contextlib
import os
import re
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import async_playwright

from ..config import BrowserSettings
from ..errors import BrowserError
from .background import in_background
from .executable import find_executable

if TYPE_CHECKING:
    from playwright.async_api import Browser, CDPSession, Playwright, ProxySettings

# Nothing listens on port 1: a context that was given no proxy of its own reaches nothing.
DEAD_PROXY: ProxySettings = {"server": "socks5://127.0.0.1:1", "bypass": "<-loopback>"}
FLAGS = [
    # Without these WebRTC leaks names to DNS and packets to STUN servers, round the proxy.
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    # The headless shell would otherwise let a spinning frame freeze its parent.
    "--site-per-process",
]
_LAUNCH_SECONDS = 30
_CLOSE_SECONDS = 5
_RETRY_SECONDS = 5

# Whether a top-level document may be requested: (frame id, URL, the browser's own session).
DocumentCheck = Callable[[str, str, "CDPSession"], Awaitable[bool]]


class Chromium:
    def __init__(self, allows_document: DocumentCheck, on_lost: Callable[[], None]) -> None:
        self._allows_document = allows_document
        self._on_lost = on_lost
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._changing = asyncio.Lock()
        self._failure: tuple[float, BrowserSettings, BrowserError] | None = None

    @property
    def version(self) -> str | None:
        """None unless the browser is running."""
        return self._browser.version if self._browser else None

    async def running(self, settings: BrowserSettings) -> Browser:
        async with self._changing:
            if self._browser:
                return self._browser
            if (
                self._failure
                and self._failure[0] > time.monotonic()
                and self._failure[1] == settings
            ):
                raise self._failure[2]
            try:
                return await self._start(settings)
            except BrowserError as error:
                self._failure = (time.monotonic() + _RETRY_SECONDS, settings, error)
                raise

    async def _start(self, settings: BrowserSettings) -> Browser:
        executable = find_executable(settings)
        await self._stop()  # a driver left from a browser that died may be dead too
        self._playwright = await async_playwright().start()
        try:
            browser = await self._playwright.chromium.launch(
                executable_path=executable,
                headless=settings.headless,
                args=FLAGS,
                proxy=DEAD_PROXY,
                # Chromium refuses to start its sandbox as root.
                chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
                timeout=_LAUNCH_SECONDS * 1000,
                # Signals are the host's to handle.
                handle_sigint=False,
            )
            await self._screen_documents(await browser.new_browser_cdp_session())
        except PlaywrightError as error:
            await self._stop()
            raise BrowserError(
                "launch_failed",
                f"{executable} did not start: {_launch_cause(error.message)} "
                "Run `busy38-browser doctor`.",
            ) from error
        browser.on("disconnected", self._disconnected)
        self._browser = browser
        return browser

    async def _screen_documents(self, cdp: CDPSession) -> None:
        """The proxy sees hosts only. The browser's own session sees a popup's first URL."""

        async def decide(event: dict[str, Any]) -> None:
            request = {"requestId": event["requestId"]}
            allowed = False
            try:
                allowed = await self._allows_document(
                    event["frameId"], event["request"]["url"], cdp
                )
            finally:
                if allowed:
                    await cdp.send("Fetch.continueRequest", request)
                else:  # an aborted navigation leaves the tab on its page
                    await cdp.send("Fetch.failRequest", {**request, "errorReason": "Aborted"})

        def paused(event: dict[str, Any]) -> None:
            in_background(decide(event))

        cdp.on("Fetch.requestPaused", paused)
        await cdp.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}]})

    def _disconnected(self, browser: Browser) -> None:
        if browser is self._browser:
            self._browser = None
            self._on_lost()

    async def close(self, unless: Callable[[], bool] = lambda: False) -> None:
        async with self._changing:
            if not unless():
                await self._stop()

    async def _stop(self) -> None:
        browser, playwright = self._browser, self._playwright
        self._browser = self._playwright = None
        for stop in (browser and browser.close, playwright and playwright.stop):
            if stop:
                with contextlib.suppress(Exception):
                    await asyncio.wait_for(stop(), _CLOSE_SECONDS)


def _launch_cause(message: str) -> str:
    """Chromium's own words, from among Playwright's log of the launch."""
    said = dict.fromkeys(re.findall(r"\[err\] (?:\[[^\]]*\] ?)?(.+)", message))
    exited = re.search(r"exitCode=(\d+)", message)
    cause = " ".join(said) or (
        f"it exited with code {exited[1]}" if exited else message.split("\n")[0]
    )
    return f"{cause[:400].rstrip('.')}."

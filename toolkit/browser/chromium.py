"""The one browser that the sessions share: started on demand, watched, and replaced if lost."""

from __future__ import annotations

import asyncio
import contextlib
import os
import re
import shutil
import signal
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from playwright.async_api import Error as PlaywrightError

from ..config import BrowserSettings
from ..errors import BrowserError
from . import remote
from .background import in_background
from .driver import Driver
from .executable import find_executable
from .launching import DEAD_PROXY, LAUNCH_SECONDS, launch

if TYPE_CHECKING:
    from playwright.async_api import Browser, CDPSession

__all__ = ["DEAD_PROXY", "Chromium", "Running"]

_CLOSE_SECONDS = 5
_RETRY_SECONDS = 5
_FROZEN_SECONDS = 15
_SCRATCH = re.compile(r"--user-data-dir=(.*?playwright_chromiumdev_profile-\w+)")

# Whether a top-level document may be requested: (frame id, URL, the browser's own session).
DocumentCheck = Callable[[str, str, "CDPSession"], Awaitable[bool]]


@dataclass
class Running:
    browser: Browser
    cdp: CDPSession
    driver: Driver
    settings: BrowserSettings
    uses_proxy: bool = True
    # Known only of a browser that we started.
    pid: int | None = None
    scratch_folder: str | None = None


class Chromium:
    """`on_lost` is told why the browser went, unless it was asked to close."""

    def __init__(
        self,
        allows_document: DocumentCheck,
        on_lost: Callable[[str], None],
        driver: Driver | None = None,
    ) -> None:
        self._allows_document = allows_document
        self._on_lost = on_lost
        self._spare_driver = driver
        self._running: Running | None = None
        self._starting: asyncio.Task[Running] | None = None
        self._stopping: set[asyncio.Task[None]] = set()
        self._failure: tuple[float, BrowserSettings, BrowserError] | None = None

    @property
    def version(self) -> str | None:
        """None unless the browser is running."""
        return self._running.browser.version if self._running else None

    @property
    def has_processes(self) -> bool:
        return bool(self._running or self._starting or self._spare_driver)

    async def running(self, settings: BrowserSettings) -> Running:
        """A caller that gives up does not stop the launch: others may be waiting for it."""
        self.follow(settings)
        if self._running:
            return self._running
        if self._failure:  # a browser that cannot start is not tried in a loop
            retry_at, failed_with, error = self._failure
            if time.monotonic() < retry_at and failed_with == settings:
                raise BrowserError(error.code, error.message)
        self._starting = self._starting or in_background(self._start(settings))
        return await asyncio.shield(self._starting)

    def follow(self, settings: BrowserSettings) -> None:
        if running := self._running:
            started_with = replace(running.settings, idle_minutes=settings.idle_minutes)
            if started_with != settings:
                self._lose(running, "The browser's settings in the policy changed")

    async def check(self) -> None:
        """Notice a dead driver, a frozen browser or a silent connection: none sends an event."""
        if (running := self._running) is None:
            return
        answer = in_background(running.cdp.send("Browser.getVersion"))
        # Second by second, so that a pause of our own process does not count against it.
        for _ in range(_FROZEN_SECONDS):
            await asyncio.wait([answer], timeout=1)
            if answer.done():
                if answer.exception():
                    self._lose(running, _why_gone(running))
                return
        if running is self._running and running.pid:
            with contextlib.suppress(OSError):
                os.kill(running.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        self._lose(running, "The browser stopped answering")

    async def close(self, unless: Callable[[], bool] = lambda: False) -> None:
        if self._starting and not unless():
            await asyncio.wait([self._starting])
        if unless():
            return
        if running := self._running:
            self._running = None
            self._stop(running.driver, running)
        if driver := self._spare_driver:
            self._spare_driver = None
            self._stop(driver)
        if self._stopping:
            await asyncio.wait(self._stopping)

    async def _start(self, settings: BrowserSettings) -> Running:
        try:
            executable = None if settings.endpoint else find_executable(settings)
            driver, self._spare_driver = self._spare_driver or Driver(), None
            try:
                self._running = await self._open(driver, settings, executable)
            except BaseException:
                self._stop(driver)  # which closes its browser or its connection
                raise
            return self._running
        except BrowserError as error:
            # A server that has come back is used at once; asking it costs next to nothing.
            if error.code != "connection_failed":
                self._failure = (time.monotonic() + _RETRY_SECONDS, settings, error)
            raise
        finally:
            self._starting = None

    async def _open(
        self, driver: Driver, settings: BrowserSettings, executable: str | None
    ) -> Running:
        playwright = await driver.ready()
        if executable:
            browser = await launch(playwright, executable, headless=settings.headless)
        else:
            browser = await remote.connect(playwright, settings)
        try:
            return await asyncio.wait_for(self._adopt(browser, driver, settings), LAUNCH_SECONDS)
        except (PlaywrightError, asyncio.TimeoutError) as error:
            message = "The browser stopped while it was starting; try again."
            raise BrowserError("launch_failed", message) from error

    async def _adopt(self, browser: Browser, driver: Driver, settings: BrowserSettings) -> Running:
        running = Running(browser, await browser.new_browser_cdp_session(), driver, settings)
        if settings.endpoint:
            running.uses_proxy = await remote.can_use_proxy(browser, running.cdp, settings)
        else:
            in_background(_locate(running))
        await self._screen_documents(running.cdp)
        browser.on("disconnected", lambda _: self._lose(running, _why_gone(running)))
        return running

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

    def _lose(self, running: Running, why: str) -> None:
        if running is self._running:
            self._running = None
            self._on_lost(why)
            self._stop(running.driver, running)

    def _stop(self, driver: Driver, running: Running | None = None) -> None:
        async def stop() -> None:
            if running:
                await asyncio.wait([in_background(running.browser.close())], timeout=_CLOSE_SECONDS)
            await driver.stop()
            if running and running.scratch_folder:  # a crash can keep the driver from doing this
                shutil.rmtree(running.scratch_folder, ignore_errors=True)

        task = in_background(stop())
        self._stopping.add(task)
        task.add_done_callback(self._stopping.discard)


async def _locate(running: Running) -> None:
    processes = (await running.cdp.send("SystemInfo.getProcessInfo"))["processInfo"]
    running.pid = next(each["id"] for each in processes if each["type"] == "browser")
    if named := _SCRATCH.search((await running.cdp.send("SystemInfo.getInfo"))["commandLine"]):
        running.scratch_folder = named[1]


def _why_gone(running: Running) -> str:
    if running.settings.endpoint:
        return "The connection to the remote browser dropped"
    return "The browser stopped"
